package warproom;

import java.lang.reflect.Array;
import java.util.function.IntFunction;

/** Between arrays of rows, and one array that holds them in turn. */
final class Matrices {
    private Matrices() {}

    static int elements(int rows, int columns) {
        if (rows < 0 || columns < 0 || (long) rows * columns > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("There is no matrix of " + rows + " x " + columns
                + ": no side may be negative, and it has at most 2147483647 elements.");
        }
        return rows * columns;
    }

    static int columns(Object[] rows) {
        return rows.length == 0 ? 0 : Array.getLength(rows[0]);
    }

    static <A> A join(A[] rows, int columns, String which, IntFunction<A> make) {
        A all = make.apply(elements(rows.length, columns));
        for (int row = 0; row < rows.length; row++) {
            if (Array.getLength(rows[row]) != columns) {
                throw new IllegalArgumentException("Row " + row + " of the " + which + " matrix has "
                    + Array.getLength(rows[row]) + " elements, and needs " + columns + ".");
            }
            System.arraycopy(rows[row], 0, all, row * columns, columns);
        }
        return all;
    }

    static <A> A[] split(A all, A[] rows) {
        int columns = columns(rows);
        for (int row = 0; row < rows.length; row++) {
            System.arraycopy(all, row * columns, rows[row], 0, columns);
        }
        return rows;
    }
}

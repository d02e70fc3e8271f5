import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import warproom.Device;

/** Java's part of `warproom bench kernels`. Takes DEVICE COUNT REPEATS, and prints "MEASURE SECONDS". */
public final class SortTimes {
    private SortTimes() {}

    public static void main(String[] arguments) {
        int[] unsorted = new Random(1).ints(Integer.parseInt(arguments[1])).toArray();
        int repeats = Integer.parseInt(arguments[2]);
        int[] ours;
        try (Device device = Device.named(arguments[0])) {
            ours = time("java", device::sort, unsorted, repeats);
        }
        if (!Arrays.equals(ours, time("java_parallel_sort", Arrays::parallelSort, unsorted, repeats))) {
            throw new AssertionError("The device's sort and Java's differ. Please report this.");
        }
    }

    private static int[] time(String name, Consumer<int[]> sort, int[] unsorted, int repeats) {
        int[] keys = new int[unsorted.length];
        for (int repeat = 0; repeat < repeats; repeat++) {
            System.arraycopy(unsorted, 0, keys, 0, keys.length);
            long start = System.nanoTime();
            sort.accept(keys);
            System.out.println(name + " " + (System.nanoTime() - start) / 1e9);
        }
        return keys;
    }
}

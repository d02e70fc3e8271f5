import java.util.Arrays;
import java.util.Random;
import warproom.Device;

/**
 * Sorts a million numbers, and multiplies two matrices, on the lab's best device or the one that is named.
 */
public final class SortAndMultiply {
    private SortAndMultiply() {}

    public static void main(String[] arguments) {
        int[] numbers = new Random(1).ints(1_000_000).toArray();
        int[] expected = numbers.clone();
        Arrays.sort(expected);

        try (Device device = arguments.length > 0 ? Device.named(arguments[0]) : Device.best()) {
            device.sort(numbers);
            System.out.println("sorted as Arrays.sort does: " + Arrays.equals(numbers, expected));

            double[][] turn = {{0, -1}, {1, 0}};
            double[][] points = {{1, 2, 3}, {4, 5, 6}};
            System.out.println("turned by 90 degrees: " + Arrays.deepToString(device.multiply(turn, points)));
        }
    }
}

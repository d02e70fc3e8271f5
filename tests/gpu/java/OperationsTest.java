import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import warproom.Backend;
import warproom.Device;
import warproom.DeviceDoubles;
import warproom.DeviceInts;

/** Every back end gives what Java itself does, to the bit. */
@RunWith(Parameterized.class)
public class OperationsTest {
    private static Device device;

    @Parameterized.Parameter public Backend backend;

    private final Random random = new Random(1);

    @Parameterized.Parameters(name = "{0}")
    public static Object[] backends() {
        return Backend.values();
    }

    @Parameterized.BeforeParam
    public static void open(Backend backend) {
        device = Device.best(backend);
    }

    @Parameterized.AfterParam
    public static void close() {
        device.close();
    }

    @Test
    public void isTheDeviceThatWasAskedFor() {
        assertEquals(backend, device.backend());
        assertEquals(backend == Backend.CPU ? "this PC" : System.getProperty("device"), device.label());
    }

    @Test
    public void sortsInts() {
        for (int count : new int[] {0, 1, 1000, 300_001}) {
            int[] keys = random.ints(count).toArray();
            int[] expected = keys.clone();
            Arrays.sort(expected);
            device.sort(keys);
            assertArrayEquals(expected, keys);
        }
    }

    @Test
    public void sortsFloatsWithNanAndBothZeros() {
        float[] keys = new float[20_000];
        for (int at = 0; at < keys.length; at++) {
            keys[at] = at % 10 == 0 ? 0.0f : at % 10 == 1 ? -0.0f : Float.intBitsToFloat(random.nextInt());
        }
        keys[2] = Float.NaN;
        keys[3] = Float.POSITIVE_INFINITY;
        keys[4] = Float.NEGATIVE_INFINITY;
        float[] expected = keys.clone();
        Arrays.sort(expected);
        device.sort(keys);
        assertEquals(-1, Arrays.mismatch(expected, keys));
    }

    @Test
    public void multipliesAsFmaDoes() {
        int rows = 67;
        int inner = 45;
        int columns = 131;
        double[] a = random.doubles(rows * inner).toArray();
        double[] b = random.doubles(inner * columns).toArray();
        double[] doubles = new double[rows * columns];
        float[] floats = new float[rows * columns];
        for (int at = 0; at < doubles.length; at++) {
            for (int step = 0; step < inner; step++) {
                double left = a[at / columns * inner + step];
                double right = b[step * columns + at % columns];
                doubles[at] = Math.fma(left, right, doubles[at]);
                floats[at] = Math.fma((float) left, (float) right, floats[at]);
            }
        }
        assertEquals(-1, Arrays.mismatch(doubles, device.multiply(a, b, rows, inner, columns)));
        assertEquals(
            -1, Arrays.mismatch(floats, device.multiply(narrow(a), narrow(b), rows, inner, columns)));
    }

    @Test
    public void multipliesArraysOfRows() {
        float[][] product =
            device.multiply(new float[][] {{1, 2, 3}, {4, 5, 6}}, new float[][] {{1}, {10}, {100}});
        assertArrayEquals(new float[][] {{321}, {654}}, product);
        assertArrayEquals(new double[2][0], device.multiply(new double[2][0], new double[0][0]));
    }

    @Test
    public void buffersStayOnTheDeviceBetweenCalls() {
        try (DeviceDoubles fibonacci = device.copyOf(new double[] {1, 1, 1, 0});
            DeviceDoubles other = device.newDoubles(4)) {
            for (int turn = 0; turn < 2; turn++) {
                device.multiply(fibonacci, fibonacci, other, 2, 2, 2);
                device.multiply(other, other, fibonacci, 2, 2, 2);
            }
            assertArrayEquals(new double[] {1597, 987, 987, 610}, fibonacci.read(), 0);
        }
    }

    @Test
    public void aLongTransferArrivesWhole() {
        int[] values = random.ints(7_000_003).toArray();
        try (DeviceInts buffer = device.copyOf(values)) {
            assertEquals(-1, Arrays.mismatch(values, buffer.read()));
        }
    }

    @Test
    public void threadsShareADevice() {
        IntStream.range(0, 16).parallel().forEach(seed -> {
            int[] keys = new Random(seed).ints(2000).toArray();
            int[] expected = IntStream.of(keys).sorted().toArray();
            device.sort(keys);
            assertArrayEquals(expected, keys);
        });
    }

    private static float[] narrow(double[] values) {
        float[] narrowed = new float[values.length];
        for (int at = 0; at < values.length; at++) {
            narrowed[at] = (float) values[at];
        }
        return narrowed;
    }
}

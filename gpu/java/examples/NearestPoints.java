import java.util.Locale;
import java.util.Random;
import warproom.Backend;
import warproom.Device;
import warproom.DeviceFloats;
import warproom.Operation;
import warproom.Range;

/**
 * An operation of your own, in OpenCL C or, with the argument "cuda", in CUDA. The distances that it works
 * out stay on the device to be sorted.
 */
public final class NearestPoints {
    private NearestPoints() {}

    public static void main(String[] arguments) {
        boolean inCuda = arguments.length > 0 && arguments[0].equals("cuda");
        int count = 100_000;
        float[] square = new float[2 * count];
        Random random = new Random(1);
        for (int at = 0; at < square.length; at++) {
            square[at] = random.nextFloat();
        }

        try (Device device = Device.best(inCuda ? Backend.CUDA : Backend.OPENCL);
            DeviceFloats points = device.copyOf(square); DeviceFloats distances = device.newFloats(count)) {
            Operation measure = device.define("measure", inCuda ? CUDA : OPENCL);
            measure.run(Range.of(count), points, distances, count);
            device.sort(distances);

            // Half of the unit square lies within sqrt(2 / pi) = 0.798 of its corner.
            float[] sorted = distances.read();
            System.out.printf(Locale.ROOT, "nearest %.3f, median %.3f%n", sorted[0], sorted[count / 2]);
        }
    }

    // clang-format off
    private static final String OPENCL = """
        __kernel void measure(__global const float* points, __global float* distances, int count) {
            const int at = get_global_id(0);
            if (at < count) {
                distances[at] = hypot(points[2 * at], points[2 * at + 1]);
            }
        }
        """;

    private static final String CUDA = """
        __global__ void measure(const float* points, float* distances, int count) {
            const int at = blockIdx.x * blockDim.x + threadIdx.x;
            if (at < count) {
                distances[at] = hypotf(points[2 * at], points[2 * at + 1]);
            }
        }
        """;
}

import warproom.Device;
import warproom.DeviceInts;
import warproom.Operation;
import warproom.Range;

final class Nearest {
    /**
     * For each place, the squared distance to its k-th nearest point; k = 1 is the nearest. Point i is at
     * (xs[i], ys[i]). {@code source} is the text of nearest.cl.
     */
    static int[] find(Device device, String source, int[] xs, int[] ys, int[] placeXs, int[] placeYs, int k) {
        int n = xs.length;
        Operation measure = device.define("measure", source);
        int[] answers = new int[placeXs.length];
        try (DeviceInts deviceXs = device.copyOf(xs)) {
            // TODO
        }
        return answers;
    }
}

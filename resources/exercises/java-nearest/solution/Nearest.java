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
        Operation pick = device.define("pick", source);
        try (DeviceInts deviceXs = device.copyOf(xs); DeviceInts deviceYs = device.copyOf(ys);
            DeviceInts distances = device.newInts(n); DeviceInts answers = device.newInts(placeXs.length)) {
            for (int place = 0; place < placeXs.length; ++place) {
                measure.run(Range.of(n), deviceXs, deviceYs, distances, placeXs[place], placeYs[place], n);
                device.sort(distances);
                pick.run(Range.of(1), distances, k - 1, answers, place);
            }
            return answers.read();
        }
    }
}

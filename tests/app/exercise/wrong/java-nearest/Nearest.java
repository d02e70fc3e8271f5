// Takes the k-th nearest from index k, though the nearest is at 0.

import warproom.Device;
import warproom.DeviceInts;
import warproom.Operation;
import warproom.Range;

final class Nearest {
    static int[] find(Device device, String source, int[] xs, int[] ys, int[] placeXs, int[] placeYs, int k) {
        int n = xs.length;
        Operation measure = device.define("measure", source);
        int[] answers = new int[placeXs.length];
        try (DeviceInts deviceXs = device.copyOf(xs); DeviceInts deviceYs = device.copyOf(ys);
            DeviceInts distances = device.newInts(n)) {
            for (int place = 0; place < placeXs.length; ++place) {
                measure.run(Range.of(n), deviceXs, deviceYs, distances, placeXs[place], placeYs[place], n);
                device.sort(distances);
                answers[place] = distances.read()[k];
            }
        }
        return answers;
    }
}

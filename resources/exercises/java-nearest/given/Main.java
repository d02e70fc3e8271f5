// Runs your code on one input and prints the results. Changes to this file do not count.

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import warproom.Backend;
import warproom.Device;

public final class Main {
    /** Up to here, a squared distance fits an int. */
    private static final int LARGEST_SIZE = 30_000;

    public static void main(String[] words) throws IOException {
        Map<String, Integer> given = readArguments(words);
        // Java promises the same numbers from a seed on every machine.
        Random random = new Random(given.get("seed"));
        int[] xs = coordinates(random, given.get("points"), given.get("size"));
        int[] ys = coordinates(random, given.get("points"), given.get("size"));
        int[] placeXs = coordinates(random, given.get("places"), given.get("size"));
        int[] placeYs = coordinates(random, given.get("places"), given.get("size"));
        if (xs.length <= 24) {
            System.err.println("xs = " + Arrays.toString(xs) + "\nys = " + Arrays.toString(ys));
        }

        String source = Files.readString(Path.of("nearest.cl"));
        int[] found;
        try (Device device = Device.best(Backend.OPENCL)) {
            found = Nearest.find(device, source, xs, ys, placeXs.clone(), placeYs.clone(), given.get("k"));
        }
        for (int place = 0; place < placeXs.length; ++place) {
            System.out.println("from (" + placeXs[place] + ", " + placeYs[place]
                + "): " + (place < found.length ? found[place] : "missing"));
        }
    }

    private static int[] coordinates(Random random, int count, int size) {
        int[] values = new int[count];
        Arrays.setAll(values, index -> random.nextInt(size));
        return values;
    }

    /** Whole numbers, written as in {@code points=1000 seed=7}. */
    private static Map<String, Integer> readArguments(String[] words) {
        Map<String, Integer> defaults = Map.of("points", 5, "places", 1, "k", 1, "size", 10, "seed", 1);
        Map<String, Integer> given = new TreeMap<>(defaults);
        for (String word : words) {
            String[] parts = word.split("=", 2);
            if (parts.length < 2 || !given.containsKey(parts[0]) || !parts[1].matches("[1-9][0-9]{0,8}")) {
                refuse("'" + word + "' is not an argument of this program. It takes numbers from 1, as in "
                    + new TreeMap<>(defaults) + ".");
            }
            given.put(parts[0], Integer.valueOf(parts[1]));
        }
        if (given.get("k") > given.get("points") || given.get("size") > LARGEST_SIZE) {
            refuse("k may be at most points, and size at most " + LARGEST_SIZE + ".");
        }
        return given;
    }

    private static void refuse(String why) {
        System.err.println(why);
        System.exit(2);
    }
}

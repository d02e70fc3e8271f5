package warproom;

import java.util.Arrays;

/**
 * How many threads run an {@link Operation}, along one to three dimensions.
 *
 * <p>Threads come in whole groups, so there may be more than were asked for. A kernel should compare its
 * index with the size of its data.
 */
public final class Range {
    final int[] size;
    final int[] group;

    private Range(int[] size, int[] group) {
        this.size = size;
        this.group = group;
    }

    /**
     * Makes a range in groups of a size that suits the device.
     *
     * @param size threads along x, and perhaps y and z. With a 0, nothing runs
     * @return the range
     */
    public static Range of(int... size) {
        int[] copy = size.clone();
        if (copy.length < 1 || copy.length > 3 || Arrays.stream(copy).anyMatch(each -> each < 0)) {
            throw new IllegalArgumentException(
                "A range has one to three sizes, none negative, and not " + Arrays.toString(copy) + ".");
        }
        return new Range(copy, new int[0]);
    }

    /**
     * Chooses the size of a CUDA block or an OpenCL work-group.
     *
     * @param group its threads along each dimension of this range
     * @return a new range
     */
    public Range inGroupsOf(int... group) {
        int[] copy = group.clone();
        if (copy.length != size.length || Arrays.stream(copy).anyMatch(each -> each < 1)) {
            throw new IllegalArgumentException("The range " + Arrays.toString(size)
                + " needs as many group sizes, each at least 1, and not " + Arrays.toString(copy) + ".");
        }
        return new Range(size, copy);
    }
}

package warproom;

/** Ints in a device's memory, from {@link Device#newInts} or {@link Device#copyOf(int[])}. */
public final class DeviceInts extends DeviceBuffer<int[]> {
    DeviceInts(Device device, int length) {
        super(device, Native.INTS, length);
    }

    @Override
    int[] newArray(int length) {
        return new int[length];
    }
}

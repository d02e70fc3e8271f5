package warproom;

/** Doubles in a device's memory, from {@link Device#newDoubles} or {@link Device#copyOf(double[])}. */
public final class DeviceDoubles extends DeviceBuffer<double[]> {
    DeviceDoubles(Device device, int length) {
        super(device, Native.DOUBLES, length);
    }

    @Override
    double[] newArray(int length) {
        return new double[length];
    }
}

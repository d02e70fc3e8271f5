package warproom;

/** Floats in a device's memory, from {@link Device#newFloats} or {@link Device#copyOf(float[])}. */
public final class DeviceFloats extends DeviceBuffer<float[]> {
    DeviceFloats(Device device, int length) {
        super(device, Native.FLOATS, length);
    }

    @Override
    float[] newArray(int length) {
        return new float[length];
    }
}

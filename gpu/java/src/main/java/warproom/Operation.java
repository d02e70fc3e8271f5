package warproom;

import java.util.Objects;

/** A kernel of your own, from {@link Device#define}. It lasts as long as its device. */
public final class Operation {
    private final Device device;
    private final long id;

    Operation(Device device, long id) {
        this.device = device;
        this.id = id;
    }

    /**
     * Runs the kernel, and waits for it. Each argument is checked against the kernel's parameter.
     *
     * @param range how many threads run it
     * @param arguments a {@link DeviceBuffer} for a pointer, and an int, long, float or double for just that
     *     type
     * @return the seconds that the device took
     */
    public double run(Range range, Object... arguments) {
        Objects.requireNonNull(range, "The range is null.");
        Object[] given = arguments.clone();
        return device.call(handle -> {
            byte[] kinds = new byte[given.length];
            long[] bits = new long[given.length];
            for (int at = 0; at < given.length; at++) {
                Object argument = Objects.requireNonNull(given[at], "Argument " + (at + 1) + " is null.");
                if (argument instanceof DeviceBuffer<?> buffer) {
                    kinds[at] = Native.BUFFER;
                    bits[at] = buffer.idOn(device);
                } else if (argument instanceof Integer number) {
                    kinds[at] = Native.INT;
                    bits[at] = number;
                } else if (argument instanceof Long number) {
                    kinds[at] = Native.LONG;
                    bits[at] = number;
                } else if (argument instanceof Float number) {
                    kinds[at] = Native.FLOAT;
                    bits[at] = Float.floatToRawIntBits(number);
                } else if (argument instanceof Double number) {
                    kinds[at] = Native.DOUBLE;
                    bits[at] = Double.doubleToRawLongBits(number);
                } else {
                    throw new IllegalArgumentException("Argument " + (at + 1) + " is of the type "
                        + argument.getClass().getSimpleName()
                        + ". Give an int, long, float or double, or for an array its Device.copyOf.");
                }
            }
            return Native.run(handle, id, range.size, range.group, kinds, bits);
        });
    }
}

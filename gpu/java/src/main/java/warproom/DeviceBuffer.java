package warproom;

import java.util.Objects;

/**
 * An array in a device's memory. It stays there between calls, until it or its device is closed.
 *
 * @param <A> the Java array that it is copied from and to
 */
public abstract sealed class DeviceBuffer<A>
    implements AutoCloseable permits DeviceInts, DeviceFloats, DeviceDoubles {
    private final Device device;
    private final int element;
    private final int length;
    private final long id;
    private boolean isClosed; // under the device's lock

    DeviceBuffer(Device device, int element, int length) {
        if (length < 0) {
            throw new IllegalArgumentException("A buffer cannot have " + length + " elements.");
        }
        this.device = device;
        this.element = element;
        this.length = length;
        id = device.call(handle -> Native.allocate(handle, element, length));
    }

    /**
     * Its size never changes.
     *
     * @return how many elements it has
     */
    public final int length() {
        return length;
    }

    /**
     * Copies an array to the device.
     *
     * @param from as long as the buffer
     */
    public final void write(A from) {
        A array = checked(from);
        device.run(handle -> Native.write(handle, idOn(device), element, array));
    }

    /**
     * Copies the buffer into an array.
     *
     * @param into as long as the buffer
     */
    public final void read(A into) {
        A array = checked(into);
        device.run(handle -> Native.read(handle, idOn(device), element, array));
    }

    /**
     * Copies the buffer from the device.
     *
     * @return a new array
     */
    public final A read() {
        A array = newArray(length);
        read(array);
        return array;
    }

    /** Frees its memory. It throws nothing, and does nothing a second time or once the device has ended. */
    @Override
    public final void close() {
        try {
            device.run(handle -> {
                if (!isClosed) {
                    isClosed = true;
                    Native.release(handle, id);
                }
            });
        } catch (IllegalStateException | WarproomException gone) {
            // Its memory went with the device, whose next call says why.
        }
    }

    abstract A newArray(int length);

    /** Under that device's lock. */
    final long idOn(Device user) {
        if (user != device) {
            throw new IllegalArgumentException(
                "The buffer belongs to another Device. Read it, and copy the array to this one.");
        }
        if (isClosed) {
            throw new IllegalStateException("The buffer has been closed.");
        }
        return id;
    }

    /** A raw type lets any object through, and the native library must never see a wrong one. */
    private A checked(A array) {
        Class<?> wanted = newArray(0).getClass();
        if (Objects.requireNonNull(array, "The array is null.").getClass() != wanted) {
            throw new IllegalArgumentException("The buffer is copied from and to " + wanted.getSimpleName()
                + ", not " + array.getClass().getSimpleName() + ".");
        }
        return array;
    }
}

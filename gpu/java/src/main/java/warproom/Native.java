package warproom;

/** The functions of the JNI library. Text is UTF-8, and a device's handle must be open. */
final class Native {
    // As the library numbers them.
    static final int INTS = 0;
    static final int FLOATS = 1;
    static final int DOUBLES = 2;

    static final byte BUFFER = 0;
    static final byte INT = 1;
    static final byte LONG = 2;
    static final byte FLOAT = 3;
    static final byte DOUBLE = 4;

    private Native() {}

    /** A negative back end leaves it to the lab. */
    static native long open(int backend, byte[] device, byte[] program, byte[] task, byte[] command);
    /** The one function that may be called while another is in progress. */
    static native void abandon(long device);
    static native void close(long device);

    static native int backend(long device);
    static native byte[] label(long device);
    static native byte[] name(long device);

    static native long allocate(long device, int element, int length);
    static native void release(long device, long buffer);
    static native void write(long device, long buffer, int element, Object array);
    static native void read(long device, long buffer, int element, Object array);

    static native double sort(long device, long buffer);
    static native double multiply(long device, long a, long b, long c, int rows, int inner, int columns);

    static native long define(long device, byte[] name, byte[] source);
    static native double run(long device, long operation, int[] size, int[] group, byte[] kinds, long[] bits);
}

package warproom;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * One device, held from when it is opened until it is closed.
 *
 * <p>A device of the lab is a run like any other: it may wait in the queue, takes a slot, has the pool's
 * limits and is recorded. So close it when the work is done. It never changes to another device or back end;
 * if the one that was asked for cannot be had, opening it throws {@link WarproomException}.
 *
 * <p>Threads may share a device, and take turns. Every call returns when its work has finished.
 */
public final class Device implements AutoCloseable {
    private static final Cleaner FORGOTTEN = Cleaner.create();

    private final Handle handle;
    private final Cleaner.Cleanable registration;
    private final Backend backend;
    private final String label;
    private final String name;

    private Device(String wanted, int backendNumber) {
        Installation.loadLibrary();
        String[] program = Installation.program();
        String task = program.length > 1 ? Integer.toString(program[1].hashCode()) : "";
        handle = new Handle(Native.open(backendNumber, wanted.getBytes(UTF_8), program[0].getBytes(UTF_8),
            task.getBytes(UTF_8), Installation.command().getBytes(UTF_8)));
        registration = FORGOTTEN.register(this, handle::close);
        backend = Backend.values()[call(Native::backend)];
        label = new String(call(Native::label), UTF_8);
        name = new String(call(Native::name), UTF_8);
    }

    /**
     * Opens the one of your devices on which the lab predicts that this program will finish first. An NVIDIA
     * GPU gets the CUDA back end, and any other device OpenCL if it has that.
     *
     * @return the device, once it has a slot
     */
    public static Device best() {
        return named("auto");
    }

    /**
     * Opens the best of those that have a back end.
     *
     * @param backend the language of your own operations, or {@link Backend#CPU} for this PC's cores
     * @return the device, once it has a slot
     */
    public static Device best(Backend backend) {
        return named("auto", backend);
    }

    /**
     * Opens one device of the lab.
     *
     * @param label as {@code warproom status} shows it, such as {@code north/gpu0}; or {@code gpu} or {@code
     *     cpu} for the best of that kind
     * @return the device, once it has a slot
     */
    public static Device named(String label) {
        return new Device(Objects.requireNonNull(label, "The label is null."), -1);
    }

    /**
     * Opens one device of the lab, with that back end.
     *
     * @param label as for {@link #named(String)}
     * @param backend {@link Backend#CUDA} or {@link Backend#OPENCL}
     * @return the device, once it has a slot
     */
    public static Device named(String label, Backend backend) {
        return new Device(Objects.requireNonNull(label, "The label is null."),
            Objects.requireNonNull(backend, "The back end is null.").ordinal());
    }

    /**
     * Tells which form of the operations runs.
     *
     * @return its back end
     */
    public Backend backend() {
        return backend;
    }

    /**
     * Tells which device it is.
     *
     * @return its label in the lab, such as {@code north/gpu0}, or {@code this PC}
     */
    public String label() {
        return label;
    }

    /**
     * Tells what it is.
     *
     * @return its model, such as {@code NVIDIA H100}
     */
    public String name() {
        return name;
    }

    /**
     * Makes a buffer of zeros.
     *
     * @param length how many ints
     * @return the buffer
     */
    public DeviceInts newInts(int length) {
        return new DeviceInts(this, length);
    }

    /**
     * Makes a buffer of zeros.
     *
     * @param length how many floats
     * @return the buffer
     */
    public DeviceFloats newFloats(int length) {
        return new DeviceFloats(this, length);
    }

    /**
     * Makes a buffer of zeros.
     *
     * @param length how many doubles
     * @return the buffer
     */
    public DeviceDoubles newDoubles(int length) {
        return new DeviceDoubles(this, length);
    }

    /**
     * Copies an array to the device.
     *
     * @param array what the buffer begins with
     * @return a new buffer
     */
    public DeviceInts copyOf(int[] array) {
        return filled(newInts(array.length), array);
    }

    /**
     * Copies an array to the device.
     *
     * @param array what the buffer begins with
     * @return a new buffer
     */
    public DeviceFloats copyOf(float[] array) {
        return filled(newFloats(array.length), array);
    }

    /**
     * Copies an array to the device.
     *
     * @param array what the buffer begins with
     * @return a new buffer
     */
    public DeviceDoubles copyOf(double[] array) {
        return filled(newDoubles(array.length), array);
    }

    /**
     * Sorts an array, as {@link java.util.Arrays#sort(int[])} does. If the server is lost while the result
     * comes back, the array is left part overwritten; sort a {@link #copyOf(int[])} to keep it safe.
     *
     * @param keys the array
     */
    public void sort(int[] keys) {
        try (DeviceInts buffer = copyOf(keys)) {
            sort(buffer);
            buffer.read(keys);
        }
    }

    /**
     * Sorts a buffer where it is, in the order of {@link #sort(int[])}.
     *
     * @param keys the buffer
     * @return the seconds that the device took
     */
    public double sort(DeviceInts keys) {
        return call(device -> Native.sort(device, keys.idOn(this)));
    }

    /**
     * Sorts an array, as {@link java.util.Arrays#sort(float[])} does: -0.0 before 0.0, and NaN last. If the
     * server is lost while the result comes back, the array is left part overwritten; sort a {@link
     * #copyOf(float[])} to keep it safe.
     *
     * @param keys the array
     */
    public void sort(float[] keys) {
        try (DeviceFloats buffer = copyOf(keys)) {
            sort(buffer);
            buffer.read(keys);
        }
    }

    /**
     * Sorts a buffer where it is, in the order of {@link #sort(float[])}.
     *
     * @param keys the buffer
     * @return the seconds that the device took
     */
    public double sort(DeviceFloats keys) {
        return call(device -> Native.sort(device, keys.idOn(this)));
    }

    /**
     * Multiplies two matrices.
     *
     * @param a the rows of the first, each as long as {@code b} is
     * @param b the rows of the second
     * @return the rows of the product
     */
    public float[][] multiply(float[][] a, float[][] b) {
        int columns = Matrices.columns(b);
        float[] product = multiply(Matrices.join(a, b.length, "first", float[] ::new),
            Matrices.join(b, columns, "second", float[] ::new), a.length, b.length, columns);
        return Matrices.split(product, new float[a.length][columns]);
    }

    /**
     * Multiplies two matrices that are stored row by row.
     *
     * @param a rows x inner elements
     * @param b inner x columns elements
     * @param rows of {@code a} and the product
     * @param inner the columns of {@code a}, and the rows of {@code b}
     * @param columns of {@code b} and the product
     * @return rows x columns elements
     */
    public float[] multiply(float[] a, float[] b, int rows, int inner, int columns) {
        try (DeviceFloats c = newFloats(Matrices.elements(rows, columns)); DeviceFloats left = copyOf(a);
            DeviceFloats right = copyOf(b)) {
            multiply(left, right, c, rows, inner, columns);
            return c.read();
        }
    }

    /**
     * Multiplies two matrices on the device, and leaves the product there.
     *
     * @param a rows x inner elements, row by row
     * @param b inner x columns elements
     * @param c rows x columns elements, which are overwritten; neither of the others
     * @param rows of {@code a} and {@code c}
     * @param inner the columns of {@code a}, and the rows of {@code b}
     * @param columns of {@code b} and {@code c}
     * @return the seconds that the device took
     */
    public double multiply(DeviceFloats a, DeviceFloats b, DeviceFloats c, int rows, int inner, int columns) {
        return multiplyBuffers(a, b, c, rows, inner, columns);
    }

    /**
     * Multiplies two matrices.
     *
     * @param a the rows of the first, each as long as {@code b} is
     * @param b the rows of the second
     * @return the rows of the product
     */
    public double[][] multiply(double[][] a, double[][] b) {
        int columns = Matrices.columns(b);
        double[] product = multiply(Matrices.join(a, b.length, "first", double[] ::new),
            Matrices.join(b, columns, "second", double[] ::new), a.length, b.length, columns);
        return Matrices.split(product, new double[a.length][columns]);
    }

    /**
     * Multiplies two matrices that are stored row by row.
     *
     * @param a rows x inner elements
     * @param b inner x columns elements
     * @param rows of {@code a} and the product
     * @param inner the columns of {@code a}, and the rows of {@code b}
     * @param columns of {@code b} and the product
     * @return rows x columns elements
     */
    public double[] multiply(double[] a, double[] b, int rows, int inner, int columns) {
        try (DeviceDoubles c = newDoubles(Matrices.elements(rows, columns)); DeviceDoubles left = copyOf(a);
            DeviceDoubles right = copyOf(b)) {
            multiply(left, right, c, rows, inner, columns);
            return c.read();
        }
    }

    /**
     * Multiplies two matrices on the device, and leaves the product there.
     *
     * @param a rows x inner elements, row by row
     * @param b inner x columns elements
     * @param c rows x columns elements, which are overwritten; neither of the others
     * @param rows of {@code a} and {@code c}
     * @param inner the columns of {@code a}, and the rows of {@code b}
     * @param columns of {@code b} and {@code c}
     * @return the seconds that the device took
     */
    public double multiply(
        DeviceDoubles a, DeviceDoubles b, DeviceDoubles c, int rows, int inner, int columns) {
        return multiplyBuffers(a, b, c, rows, inner, columns);
    }

    /**
     * Compiles an operation of your own. CUDA is compiled on this PC, which needs the CUDA Toolkit; OpenCL C
     * needs nothing.
     *
     * @param kernel the name of a {@code __global__} or {@code __kernel} function
     * @param source CUDA or OpenCL C, as {@link #backend()} is
     * @return the operation
     */
    public Operation define(String kernel, String source) {
        byte[] nameText = kernel.getBytes(UTF_8);
        byte[] sourceText = source.getBytes(UTF_8);
        return new Operation(this, call(device -> Native.define(device, nameText, sourceText)));
    }

    /**
     * Frees its buffers, and gives its slot back. A call that another thread has in progress on a device of
     * the lab is ended, and throws. Closing it again does nothing.
     */
    @Override
    public void close() {
        registration.clean();
    }

    @Override
    public String toString() {
        return label + " (" + name + ", " + backend + ")";
    }

    <T> T call(LongFunction<T> work) {
        try {
            return handle.use(work);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    void run(LongConsumer work) {
        call(device -> {
            work.accept(device);
            return null;
        });
    }

    private static <A, B extends DeviceBuffer<A>> B filled(B buffer, A array) {
        try {
            buffer.write(array);
            return buffer;
        } catch (RuntimeException failure) {
            buffer.close();
            throw failure;
        }
    }

    private double multiplyBuffers(
        DeviceBuffer<?> a, DeviceBuffer<?> b, DeviceBuffer<?> c, int rows, int inner, int columns) {
        Matrices.elements(rows, inner);
        Matrices.elements(inner, columns);
        return call(device
            -> Native.multiply(device, a.idOn(this), b.idOn(this), c.idOn(this), rows, inner, columns));
    }
}

import static org.junit.Assert.assertArrayEquals;
import static warproom.WarproomException.Reason.DOES_NOT_COMPILE;
import static warproom.WarproomException.Reason.REFUSED;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import warproom.Backend;
import warproom.Device;
import warproom.DeviceDoubles;
import warproom.DeviceInts;
import warproom.Operation;
import warproom.Range;

@RunWith(Parameterized.class)
public class OwnKernelsTest {
    private static Device device;
    private static Operation fill;

    @Parameterized.Parameter public Backend backend;

    @Parameterized.Parameters(name = "{0}")
    public static Object[] backends() {
        return new Object[] {Backend.CUDA, Backend.OPENCL};
    }

    @Parameterized.BeforeParam
    public static void open(Backend backend) {
        device = Device.best(backend);
        fill = device.define("fill",
            Checks.source(device,
                "// A comment may say \u03c0.\n"
                    + "KERNEL void fill(GLOBAL double* out, int width, long big, float half_step, double "
                    + "step) {"
                    + "    if (X < width && Y < 2) { out[Y * width + X] = (double)big + half_step * X + step "
                    + "* Y; }"
                    + "}"));
    }

    @Parameterized.AfterParam
    public static void close() {
        device.close();
    }

    @Test
    public void takesEachKindOfArgumentInAnyGroups() {
        double big = 1L << 40;
        for (Range range : new Range[] {Range.of(3, 2), Range.of(3, 2).inGroupsOf(2, 4)}) {
            try (DeviceDoubles out = device.newDoubles(6)) {
                fill.run(Range.of(0, 2), out, 3, 1L, 1f, 1.0);
                assertArrayEquals(new double[6], out.read(), 0);
                fill.run(range, out, 3, 1L << 40, 0.5f, -10.0);
                assertArrayEquals(
                    new double[] {big, big + 0.5, big + 1, big - 10, big - 9.5, big - 9}, out.read(), 0);
            }
        }
    }

    @Test
    public void aWrongArgumentIsNamed() {
        try (DeviceDoubles out = device.newDoubles(6); DeviceInts ints = device.newInts(6)) {
            Range one = Range.of(1);
            Checks.isMistake("takes 5 arguments, and was given 1", () -> fill.run(one, out));
            Checks.isMistake("Argument 4 of fill must be a float, and is a double",
                () -> fill.run(one, out, 3, 1L, 1.0, 1.0));
            Checks.isMistake("must be a buffer of doubles, and is a buffer of ints",
                () -> fill.run(one, ints, 3, 1L, 1f, 1.0));
            Checks.isMistake(
                "must be a buffer of doubles, and is a long", () -> fill.run(one, 8L, 3, 1L, 1f, 1.0));
            Checks.isMistake("Device.copyOf", () -> fill.run(one, new double[6], 3, 1L, 1f, 1.0));
            Checks.fails(
                REFUSED, "cannot launch", () -> fill.run(one.inGroupsOf(1 << 20), out, 3, 1L, 1f, 1.0));
            fill.run(one, out, 1, 1L, 1f, 1.0);
            assertArrayEquals(new double[] {1, 0, 0, 0, 0, 0}, out.read(), 0);
        }
    }

    @Test
    public void whatDoesNotCompileSaysWhy() {
        Checks.fails(DOES_NOT_COMPILE, "no_such_name",
            ()
                -> device.define(
                    "broken", Checks.source(device, "KERNEL void broken() { no_such_name = 1; }")));
        Checks.fails(DOES_NOT_COMPILE, "absent",
            () -> device.define("absent", Checks.source(device, "KERNEL void other() {}")));
        Checks.fails(DOES_NOT_COMPILE, "Parameter 2 of odd",
            () -> device.define("odd", Checks.source(device, "KERNEL void odd(int one, short two) {}")));
        Checks.fails(DOES_NOT_COMPILE, "kernel", () -> device.define("plain", "void plain(int one) {}"));
        Checks.isMistake("letters, digits", () -> device.define("a(); b", "x"));
    }
}

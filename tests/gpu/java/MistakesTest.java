import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertThrows;
import static warproom.WarproomException.Reason.UNAVAILABLE;

import org.junit.After;
import org.junit.Test;
import warproom.Backend;
import warproom.Device;
import warproom.DeviceBuffer;
import warproom.DeviceFloats;
import warproom.DeviceInts;
import warproom.Range;

/** Nothing that a program can pass reaches the native library unchecked. */
public class MistakesTest {
    private final Device device = Device.best(Backend.CPU);

    @After
    public void isStillUsable() {
        int[] keys = {3, 1, 2};
        device.sort(keys);
        assertArrayEquals(new int[] {1, 2, 3}, keys);
        device.close();
    }

    @Test
    public void nulls() {
        assertThrows(NullPointerException.class, () -> device.sort((int[]) null));
        assertThrows(NullPointerException.class, () -> device.sort((DeviceFloats) null));
        assertThrows(NullPointerException.class, () -> device.newInts(1).read(null));
        assertThrows(
            NullPointerException.class, () -> device.multiply(new float[][] {null}, new float[1][1]));
        assertThrows(NullPointerException.class, () -> device.define(null, null));
        assertThrows(NullPointerException.class, () -> Device.named(null));
        assertThrows(NullPointerException.class, () -> Device.best(null));
    }

    @Test
    public void sizes() {
        Checks.isMistake("-1 elements", () -> device.newFloats(-1));
        Checks.isMistake("has 3 elements, and the array 4", () -> device.newInts(3).write(new int[4]));
        Checks.isMistake(
            "first matrix is to have 2 x 2", () -> device.multiply(new float[3], new float[4], 2, 2, 2));
        Checks.isMistake("no matrix of 2 x -2", () -> device.multiply(new float[4], new float[4], 2, -2, 2));
        Checks.isMistake(
            "no matrix of 65536 x 65536", () -> device.multiply(new float[0], new float[0], 65536, 0, 65536));
        Checks.isMistake("Row 1 of the first matrix has 1 elements, and needs 2",
            () -> device.multiply(new double[][] {{1, 2}, {3}}, new double[2][2]));
        Checks.isMistake("one to three sizes", () -> Range.of(1, 2, 3, 4));
        Checks.isMistake("as many group sizes", () -> Range.of(8, 8).inGroupsOf(4));
    }

    @Test
    @SuppressWarnings({"rawtypes", "unchecked"})
    public void anArrayOfAnotherTypeThroughARawOne() {
        DeviceBuffer raw = device.newDoubles(4);
        Checks.isMistake("double[], not byte[]", () -> raw.read(new byte[4]));
    }

    @Test
    public void whatIsClosedOrAnothersIsRefused() {
        Device other = Device.best(Backend.CPU);
        DeviceInts others = other.newInts(3);
        Checks.isMistake("another Device", () -> device.sort(others));
        other.close();
        other.close();
        Checks.throwsWith(IllegalStateException.class, "device has been closed", others::read);
        others.close();

        DeviceInts own = device.newInts(3);
        own.close();
        own.close();
        Checks.throwsWith(IllegalStateException.class, "buffer has been closed", () -> device.sort(own));
    }

    @Test
    public void itNeverFallsBack() {
        Checks.fails(
            UNAVAILABLE, "'no/such', which is not one that it can have", () -> Device.named("no/such"));
        Checks.fails(UNAVAILABLE, "only sorts and multiplies", () -> device.define("a", "b"));
        Checks.isMistake("this PC's own cores", () -> Device.named("cpu", Backend.CPU));
        Checks.isMistake("by its label", () -> Device.named(""));
    }
}

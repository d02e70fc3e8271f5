import static org.junit.Assert.assertArrayEquals;
import static warproom.WarproomException.Reason.ENDED;
import static warproom.WarproomException.Reason.OUT_OF_MEMORY;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.Test;
import warproom.Backend;
import warproom.Device;
import warproom.DeviceInts;
import warproom.Operation;
import warproom.Range;

/** The JVM outlives whatever ends a run. */
public class FailuresTest {
    private static final String LABEL = System.getProperty("device");
    private static final Backend[] OF_THE_LAB = {Backend.CUDA, Backend.OPENCL};

    @Test
    public void tooMuchMemoryLeavesTheDeviceUsable() {
        for (Backend backend : OF_THE_LAB) {
            try (Device device = Device.named(LABEL, backend)) {
                Checks.fails(OUT_OF_MEMORY, "smaller input", () -> device.newDoubles(Integer.MAX_VALUE));
                assertArrayEquals(new int[] {4, 2}, device.copyOf(new int[] {4, 2}).read());
            }
        }
    }

    @Test
    public void aFaultEndsOnlyItsOwnRun() {
        for (Backend backend : OF_THE_LAB) {
            try (Device bystander = Device.named(LABEL, Backend.CUDA);
                DeviceInts kept = bystander.copyOf(new int[] {7});
                Device device = Device.named(LABEL, backend); DeviceInts ints = device.newInts(1)) {
                Operation wild = device.define("wild",
                    Checks.source(device, "KERNEL void wild(GLOBAL int* p, long far) { p[far] = 1; }"));
                String cause = backend == Backend.CUDA ? "illegal memory access" : "OpenCL reported";
                Checks.fails(ENDED, cause, () -> wild.run(Range.of(1), ints, 1L << 44));
                Checks.fails(ENDED, cause, ints::read);
                assertArrayEquals(new int[] {7}, kept.read());
            }
        }
    }

    @Test
    public void closingEndsAnEndlessKernel() {
        Device device = Device.named(LABEL, Backend.OPENCL);
        Operation spin = spin(device);
        DeviceInts flag = device.newInts(1);
        CompletableFuture.runAsync(device::close, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));
        Checks.fails(ENDED, "closed during the call", () -> spin.run(Range.of(1), flag));
    }

    @Test
    public void aLostServerIsNamed() {
        ProcessHandle node = ProcessHandle.of(Long.getLong("brief")).orElseThrow();
        try (Device busy = Device.named("brief/cpu", Backend.OPENCL);
            Device idle = Device.named("brief/cpu", Backend.CUDA)) {
            Operation spin = spin(busy);
            DeviceInts flag = busy.newInts(1);
            CompletableFuture.runAsync(
                node::destroyForcibly, CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));
            Checks.fails(ENDED, "brief/cpu", () -> spin.run(Range.of(1), flag));
            Checks.fails(ENDED, "brief/cpu", () -> idle.sort(new int[100_000]));
        }
        try (Device again = Device.named(LABEL)) {
            assertArrayEquals(new int[2], again.newInts(2).read());
        }
    }

    private static Operation spin(Device device) {
        return device.define(
            "spin", "__kernel void spin(volatile __global int* flag) { while (*flag == 0) {} }");
    }
}

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import org.junit.function.ThrowingRunnable;
import warproom.Backend;
import warproom.Device;
import warproom.WarproomException;

final class Checks {
    private Checks() {}

    static <T extends Throwable> T throwsWith(Class<T> type, String words, ThrowingRunnable action) {
        T thrown = assertThrows(type, action);
        assertTrue(thrown.getMessage(), thrown.getMessage().contains(words));
        return thrown;
    }

    static void isMistake(String words, ThrowingRunnable action) {
        throwsWith(IllegalArgumentException.class, words, action);
    }

    static void fails(WarproomException.Reason reason, String words, ThrowingRunnable action) {
        WarproomException thrown = throwsWith(WarproomException.class, words, action);
        assertEquals(thrown.getMessage(), reason, thrown.reason());
    }

    /** In the device's language, from one with KERNEL, GLOBAL, X and Y. */
    static String source(Device device, String text) {
        return device.backend() == Backend.CUDA ? text.replace("KERNEL", "__global__")
                                                      .replace("GLOBAL", "")
                                                      .replace("X", "(blockIdx.x * blockDim.x + threadIdx.x)")
                                                      .replace("Y", "(blockIdx.y * blockDim.y + threadIdx.y)")
                                                : text.replace("KERNEL", "__kernel")
                                                      .replace("GLOBAL", "__global")
                                                      .replace("X", "get_global_id(0)")
                                                      .replace("Y", "get_global_id(1)");
    }
}

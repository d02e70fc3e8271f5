package warproom;

import java.nio.charset.StandardCharsets;

/** The lab or the device could not do what was asked. The message gives the cause and the remedy. */
public final class WarproomException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What kind of failure it is. */
    public enum Reason {
        /** No such device can be had, or it lacks what the call needs. */
        UNAVAILABLE,
        /** The device has no room for that. It is still usable. */
        OUT_OF_MEMORY,
        /** The message holds the compiler's own. The device is still usable. */
        DOES_NOT_COMPILE,
        /** The device cannot make that launch. It is still usable. */
        REFUSED,
        /** A fault, a limit or a lost server has ended the run, with its buffers. Open a device again. */
        ENDED
    }

    /** What kind of failure it is. */
    private final Reason reason;

    WarproomException(Reason reason, String message, Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /**
     * Tells a program what it can do next.
     *
     * @return what kind of failure it is
     */
    public Reason reason() {
        return reason;
    }

    /** For the native library. A negative reason is a wrong argument. */
    static RuntimeException of(int reason, byte[] message) {
        String text = new String(message, StandardCharsets.UTF_8);
        return reason < 0 ? new IllegalArgumentException(text)
                          : new WarproomException(Reason.values()[reason], text, null);
    }
}

package warproom;

import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongFunction;

/** Guards a native device, so that no call meets it freed or in use. */
final class Handle {
    private final ReentrantLock inUse = new ReentrantLock();
    private final long address;
    private volatile boolean isClosed;

    Handle(long address) {
        this.address = address;
    }

    <T> T use(LongFunction<T> call) {
        inUse.lock();
        try {
            if (isClosed) {
                throw new IllegalStateException("The device has been closed.");
            }
            return call.apply(address);
        } finally {
            inUse.unlock();
        }
    }

    synchronized void close() {
        if (isClosed) {
            return;
        }
        isClosed = true;
        if (!inUse.tryLock()) {
            Native.abandon(address);
            inUse.lock();
        }
        try {
            Native.close(address);
        } finally {
            inUse.unlock();
        }
    }
}

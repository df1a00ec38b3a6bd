package dev.porthole.transport;

import dev.porthole.memory.MemoryAccount;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.netty.util.concurrent.PromiseNotifier;
import java.util.function.Supplier;

/** The memory that one message has reserved, and the loop that works on it: a large one leaves its connection's. */
record Workplace(MemoryAccount memory, String caller, int weight, EventLoop home, EventLoop loop) {
    /** The caller must have reserved the weight. */
    static Workplace of(Endpoint endpoint, String caller, int weight, EventLoop home) {
        EventLoop loop = weight > MemoryAccount.ORDINARY_CALL ? endpoint.largeCalls() : home;
        return new Workplace(endpoint.gateway().memory(), caller, weight, home, loop);
    }

    boolean isAway() {
        return !loop.equals(home);
    }

    /** Starts the work on its loop, and gives the result at home. Cancelling that stops the work. */
    <T> Future<T> run(Supplier<Future<T>> work) {
        if (!isAway()) {
            return work.get();
        }
        Promise<T> result = home.newPromise();
        loop.execute(() -> {
            try {
                if (!result.isCancelled()) {
                    PromiseNotifier.cascade(false, work.get(), result);
                }
            } catch (RuntimeException e) {
                result.tryFailure(e);
            }
        });
        return result;
    }

    /** Work that was given up holds its memory for as long as it stands in the other loop's queue. */
    void leave(boolean finished) {
        if (finished || !isAway()) {
            memory.release(caller, weight);
        } else {
            loop.execute(() -> memory.release(caller, weight));
        }
    }
}

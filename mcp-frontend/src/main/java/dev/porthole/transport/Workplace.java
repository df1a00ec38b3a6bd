package dev.porthole.transport;

import dev.porthole.memory.MemoryAccount;
import io.netty.channel.EventLoop;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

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

    /** Starts the work on its loop, and gives the result at home. */
    <T> Mono<T> run(Supplier<Mono<T>> work) {
        return isAway()
                ? Mono.defer(work).subscribeOn(Schedulers.fromExecutor(loop)).publishOn(Schedulers.fromExecutor(home))
                : work.get();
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

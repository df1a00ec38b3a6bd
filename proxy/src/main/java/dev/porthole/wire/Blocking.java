package dev.porthole.wire;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Runs what would stall an event loop: name lookups and key derivation. */
public final class Blocking {
    private static final Executor THREADS =
            Executors.newCachedThreadPool(new DefaultThreadFactory("porthole-blocking", true));

    private Blocking() {}

    static void run(Runnable work) {
        THREADS.execute(work);
    }

    public static <T> CompletableFuture<T> call(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, THREADS);
    }
}

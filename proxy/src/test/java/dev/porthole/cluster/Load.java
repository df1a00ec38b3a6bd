package dev.porthole.cluster;

import static dev.porthole.plan.PoolCommands.read;

import dev.porthole.demo.process.Waiting;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Four callers that keep reading one document of the collection {@code few}. */
final class Load {
    private static final int CALLERS = 4;

    private final ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
    private final List<Throwable> failures = new CopyOnWriteArrayList<>();
    private final AtomicLong calls = new AtomicLong();
    private final AtomicLong slowestNanos = new AtomicLong();

    private Load(PoolClient client) {
        for (int caller = 0; caller < CALLERS; caller++) {
            callers.execute(() -> {
                while (!callers.isShutdown()) {
                    call(client);
                    Waiting.pause();
                }
            });
        }
    }

    /** The calls that failed before, during and after the fault. */
    static List<Throwable> failuresAcross(String name, PoolClient client, Runnable fault) throws InterruptedException {
        Load load = new Load(client);
        try {
            load.awaitMoreCalls();
            fault.run();
            load.awaitMoreCalls();
        } finally {
            load.callers.shutdown();
            load.callers.awaitTermination(2, TimeUnit.MINUTES);
        }
        Figures.report(
                name,
                "%d of %d calls failed, and the slowest took %d ms"
                        .formatted(load.failures.size(), load.calls.get(), load.slowestNanos.get() / 1_000_000));
        return load.failures;
    }

    private void call(PoolClient client) {
        long start = System.nanoTime();
        try {
            if (client.read(read("few", "{_id: 1}", 2)).size() != 1) {
                failures.add(new AssertionError("a wrong answer"));
            }
        } catch (RuntimeException failure) {
            failures.add(failure);
        }
        slowestNanos.accumulateAndGet(System.nanoTime() - start, Math::max);
        calls.incrementAndGet();
    }

    private void awaitMoreCalls() {
        long enough = calls.get() + 100;
        Waiting.until("calls are answered", () -> calls.get() >= enough);
    }
}

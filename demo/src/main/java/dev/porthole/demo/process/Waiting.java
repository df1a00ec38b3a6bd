package dev.porthole.demo.process;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for another process to reach a state. */
public final class Waiting {
    /** Long enough for a loaded machine: a wait that succeeds ends at once. */
    public static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final Duration PAUSE = Duration.ofMillis(25);

    private Waiting() {}

    public static void pause() {
        LockSupport.parkNanos(PAUSE.toNanos());
    }

    public static void until(String what, BooleanSupplier reached) {
        forValue(what, () -> reached.getAsBoolean() ? Optional.of(what) : Optional.empty());
    }

    public static <T> T forValue(String what, Supplier<Optional<T>> look) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < PATIENCE.toNanos()
                && !Thread.currentThread().isInterrupted()) {
            Optional<T> found = look.get();
            if (found.isPresent()) {
                return found.get();
            }
            pause();
        }
        throw new IllegalStateException("Gave up waiting until " + what + ".");
    }
}

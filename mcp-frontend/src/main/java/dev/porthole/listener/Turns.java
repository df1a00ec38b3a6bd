package dev.porthole.listener;

import io.netty.util.concurrent.EventExecutor;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * Keeps one event loop's rounds short. Netty serves every ready socket before anything else, so a thousand costly
 * requests would all come before the next step of a cheap one. Past a few milliseconds they wait, and short input first.
 */
final class Turns {
    private static final long ROUND = TimeUnit.MILLISECONDS.toNanos(10);

    /** How much later a turn is due for each byte. Long input is put off, but not for ever. */
    private static final long NANOS_A_BYTE = 30_000;

    private static final ThreadLocal<Turns> OF_THREAD = ThreadLocal.withInitial(Turns::new);

    record Turn(long due, long serial, Runnable work) {}

    private final NavigableSet<Turn> waiting =
            new TreeSet<>(Comparator.comparingLong(Turn::due).thenComparingLong(Turn::serial));
    private long serial;
    private long spent;
    private boolean scheduled;

    static Turns ofThisLoop() {
        return OF_THREAD.get();
    }

    boolean hasTimeLeft() {
        return spent < ROUND && waiting.isEmpty();
    }

    void run(Runnable work) {
        long began = System.nanoTime();
        work.run();
        spent += System.nanoTime() - began;
    }

    Turn later(Runnable work, int bytes, EventExecutor loop) {
        Turn turn = new Turn(System.nanoTime() + bytes * NANOS_A_BYTE, serial++, work);
        waiting.add(turn);
        schedule(loop);
        return turn;
    }

    void cancel(Turn turn) {
        waiting.remove(turn);
    }

    /** Unlike a plain task, a scheduled one waits until the sockets have been served again. */
    private void schedule(EventExecutor loop) {
        if (!scheduled) {
            scheduled = true;
            loop.schedule(() -> nextRound(loop), 0, TimeUnit.NANOSECONDS);
        }
    }

    private void nextRound(EventExecutor loop) {
        spent = 0;
        while (spent < ROUND && !waiting.isEmpty()) {
            run(Objects.requireNonNull(waiting.pollFirst()).work());
        }
        spent = 0;
        scheduled = false;
        if (!waiting.isEmpty()) {
            schedule(loop);
        }
    }
}

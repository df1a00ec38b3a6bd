package dev.porthole.logging;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;

/** Writes log lines from a thread of its own, so that a pipe that nobody reads cannot stop the thread that logs. */
final class Stderr {
    private static final int MAX_WAITING = 256;
    private static final ExecutorService WRITER = new ThreadPoolExecutor(
            1,
            1,
            0,
            SECONDS,
            new ArrayBlockingQueue<>(MAX_WAITING),
            Stderr::daemon,
            new ThreadPoolExecutor.DiscardPolicy());

    private static volatile boolean stalled;

    private Stderr() {}

    /** Waits for the line unless the reader has stalled, so that an exit loses none. */
    static void write(byte[] line) {
        Future<?> written = WRITER.submit(() -> {
            System.err.writeBytes(line);
            stalled = false;
        });
        try {
            written.get(stalled ? 0 : 1, SECONDS);
        } catch (TimeoutException | ExecutionException e) {
            stalled = true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "porthole-log");
        thread.setDaemon(true);
        return thread;
    }
}

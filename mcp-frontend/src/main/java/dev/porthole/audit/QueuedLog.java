package dev.porthole.audit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Writes on a thread of its own, taking all the lines that are waiting at once. When the reader stalls, lines fail in
 * place of piling up, and no event loop blocks.
 */
final class QueuedLog implements AuditLog {
    static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final int MAX_WAITING_BYTES = 4 << 20;

    private final LineWriter writer;
    private final long patience;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("porthole-audit", true));

    private Batch waiting = new Batch();
    private Batch writing = new Batch();
    private boolean draining;
    private boolean stalled;
    private long progressAt;

    QueuedLog(LineWriter writer, Duration patience) {
        this.writer = writer;
        this.patience = patience.toNanos();
    }

    @Override
    public CompletableFuture<Boolean> write(AuditLine line, Executor soon) {
        byte[] bytes = line.toBytes();
        Batch batch;
        synchronized (this) {
            if (stalled || thread.isShutdown() || waiting.lines.size() > MAX_WAITING_BYTES) {
                return CompletableFuture.completedFuture(false);
            }
            waiting.lines.writeBytes(bytes);
            batch = waiting;
            if (draining) {
                return batch.written;
            }
        }
        soon.execute(this::wake);
        return batch.written;
    }

    private synchronized void wake() {
        if (!draining && waiting.lines.size() > 0) {
            draining = true;
            progressAt = System.nanoTime();
            thread.execute(this::drain);
        }
    }

    private void drain() {
        while (true) {
            Batch batch;
            synchronized (this) {
                stalled = false;
                progressAt = System.nanoTime();
                if (waiting.lines.size() == 0) {
                    draining = false;
                    return;
                }
                batch = waiting;
                writing = batch;
                waiting = new Batch();
            }
            batch.writeTo(writer);
        }
    }

    /** It logs nothing, since the stalled reader is most likely that of stderr. */
    @Override
    public void checkProgress() {
        List<Batch> overdue = new ArrayList<>();
        synchronized (this) {
            if (draining && System.nanoTime() - progressAt > patience) {
                stalled = true;
                overdue.add(writing);
                if (waiting.lines.size() > 0) {
                    overdue.add(waiting);
                }
            }
        }
        overdue.forEach(batch -> batch.written.complete(false));
    }

    @Override
    public synchronized boolean isWritable() {
        return !stalled && !writer.isFailing();
    }

    @Override
    public void close() {
        synchronized (this) {
            wake();
            thread.shutdown();
        }
        try {
            if (thread.awaitTermination(patience, NANOSECONDS)) {
                writer.close();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

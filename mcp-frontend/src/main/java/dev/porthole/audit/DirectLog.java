package dev.porthole.audit;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Writes on the caller's thread, which saves two thread hops a call. */
final class DirectLog implements AuditLog {
    private final LineWriter writer;

    private Batch waiting = new Batch();

    DirectLog(LineWriter writer) {
        this.writer = writer;
    }

    @Override
    public CompletableFuture<Boolean> write(AuditLine line, Executor soon) {
        Batch batch = add(line.toBytes());
        return CompletableFuture.supplyAsync(() -> flush(batch), soon);
    }

    private synchronized Batch add(byte[] line) {
        waiting.lines.writeBytes(line);
        return waiting;
    }

    /** The first of a batch's calls to come here writes for all. */
    private synchronized boolean flush(Batch batch) {
        if (batch == waiting && batch.lines.size() > 0) {
            waiting = new Batch();
            batch.writeTo(writer);
        }
        return batch.written.getNow(false);
    }

    @Override
    public boolean isWritable() {
        return !writer.isFailing();
    }

    @Override
    public synchronized void close() {
        flush(waiting);
        writer.close();
    }
}

package dev.porthole.audit;

import java.util.concurrent.CompletableFuture;

/** Writes on the caller's thread, which saves two thread hops a call. */
final class DirectLog implements AuditLog {
    private final LineWriter writer;

    DirectLog(LineWriter writer) {
        this.writer = writer;
    }

    @Override
    public CompletableFuture<Boolean> write(AuditLine line) {
        byte[] bytes = line.toBytes();
        synchronized (this) {
            return CompletableFuture.completedFuture(writer.write(bytes));
        }
    }

    @Override
    public synchronized void close() {
        writer.close();
    }
}

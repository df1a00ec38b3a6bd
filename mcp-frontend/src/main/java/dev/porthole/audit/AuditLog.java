package dev.porthole.audit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Where records go. */
public interface AuditLog extends AutoCloseable {
    /**
     * A regular file takes a line in microseconds, so the caller's own thread writes it. Anything else has a reader
     * that may stall, and gets a thread of its own.
     *
     * @param path null for stderr
     */
    static AuditLog open(@Nullable Path path) throws IOException {
        Output output = path == null ? Output.stderr() : new RotatingFile(path);
        LineWriter writer = new LineWriter(output);
        return Files.isRegularFile(path == null ? Path.of("/dev/stderr") : path)
                ? new DirectLog(writer)
                : new QueuedLog(writer, QueuedLog.PATIENCE);
    }

    /**
     * Completes, on any thread, with whether the operating system has taken the whole line. It never fails.
     *
     * @param soon runs a task once the caller's thread has done what it has at hand, so that lines can share a write
     */
    CompletableFuture<Boolean> write(AuditLine line, Executor soon);

    default CompletableFuture<Boolean> write(AuditLine line) {
        return write(line, Runnable::run);
    }

    /** False from a line that failed until one that is written. */
    boolean isWritable();

    /** To be called about once a second. */
    default void checkProgress() {}

    @Override
    void close();
}

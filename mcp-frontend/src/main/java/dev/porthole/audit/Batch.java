package dev.porthole.audit;

import java.io.ByteArrayOutputStream;
import java.util.concurrent.CompletableFuture;

/** Lines that share one write, and its outcome. */
final class Batch {
    final ByteArrayOutputStream lines = new ByteArrayOutputStream();
    final CompletableFuture<Boolean> written = new CompletableFuture<>();

    void writeTo(LineWriter writer) {
        written.complete(writer.write(lines.toByteArray()));
    }
}

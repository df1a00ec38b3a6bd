package dev.porthole.demo.bench.traffic;

import java.util.concurrent.CompletableFuture;

/** A client with one call in flight. Replies are bytes held as ISO 8859-1 text, which is cheap to make and compare. */
public interface Connection extends AutoCloseable {
    /** The reply comes without its id, so that equal answers are equal text. */
    CompletableFuture<String> send(String request);

    @Override
    void close();
}

package dev.porthole.transport;

import java.util.concurrent.CompletableFuture;

/** A running transport. */
public interface Transport {
    /** Takes no more calls. Those already taken are still answered. */
    void drain();

    /** Completes when no more calls can come and the last reply is written. */
    CompletableFuture<Void> finished();
}

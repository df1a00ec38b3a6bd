package dev.porthole.transport;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/** The running calls of older HTTP clients, whose {@code notifications/cancelled} arrives on another connection. */
final class CancellableCalls {
    /**
     * Every client counts its ids from the same start, and several may share a token.
     *
     * @param session what {@code initialize} gave the client; the server keeps no record of it
     */
    record Key(String caller, @Nullable String session, Object requestId) {}

    private final ConcurrentMap<Key, List<Runnable>> running = new ConcurrentHashMap<>();

    void add(Key key, Runnable cancel) {
        running.merge(key, List.of(cancel), (others, added) -> {
            List<Runnable> all = new ArrayList<>(others);
            all.add(cancel);
            return all;
        });
    }

    void remove(Key key, Runnable cancel) {
        running.computeIfPresent(key, (same, calls) -> {
            List<Runnable> others = new ArrayList<>(calls);
            others.remove(cancel);
            return others.isEmpty() ? null : others;
        });
    }

    /** Where the key fits several calls, all run on: a notification may be ignored, but must not hit the wrong one. */
    void cancel(Key key) {
        List<Runnable> calls = running.get(key);
        if (calls != null && calls.size() == 1) {
            calls.get(0).run();
        }
    }
}

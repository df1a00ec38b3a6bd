package dev.porthole.reload;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** How long a file that cannot be used is still believed, and the value that then takes its place. */
public final class Grace<T> {
    private final Duration length;
    private final T afterwards;
    private final LongSupplier nanoClock;

    private volatile @Nullable Long began;

    public Grace(Duration length, T afterwards, LongSupplier nanoClock) {
        this.length = length;
        this.afterwards = afterwards;
        this.nanoClock = nanoClock;
    }

    Duration length() {
        return length;
    }

    T afterwards() {
        return afterwards;
    }

    /** One that is running goes on, so that a series of bad edits cannot prolong it. */
    void begin() {
        if (began == null) {
            began = nanoClock.getAsLong();
        }
    }

    void cancel() {
        began = null;
    }

    boolean isOver() {
        Long since = began;
        return since != null && nanoClock.getAsLong() - since >= length.toNanos();
    }
}

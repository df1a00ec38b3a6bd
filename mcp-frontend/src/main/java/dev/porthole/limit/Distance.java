package dev.porthole.limit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

/** The fastest round trip to MongoDB of the last minute or two, against which slowness is measured. */
final class Distance {
    private static final long PERIOD = MINUTES.toNanos(1);
    private static final long LATE = MILLISECONDS.toNanos(5);
    private static final long LONG = MILLISECONDS.toNanos(50);

    private volatile long fastest;
    private long fastestOfPeriod;
    private long periodBegan;
    private boolean known;

    synchronized void note(long nanos, long now) {
        if (!known || now - periodBegan > PERIOD) {
            // The old figure goes in the end, since a failover can move MongoDB further away.
            fastest = known && now - periodBegan <= 2 * PERIOD ? fastestOfPeriod : nanos;
            fastestOfPeriod = nanos;
            periodBegan = now;
            known = true;
        }
        fastestOfPeriod = Math.min(fastestOfPeriod, nanos);
        fastest = Math.min(fastest, nanos);
    }

    /** For a question that takes one round trip, and no work. */
    boolean isLate(long nanos) {
        return nanos > LATE + fastest + fastest / 2;
    }

    /** For a call, which may take a few round trips. */
    boolean isLong(long nanos) {
        return nanos > LONG + 3 * fastest;
    }
}

package dev.porthole.gateway;

import dev.porthole.caller.LoginFailure;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Anyone can fail to log in, so only the first failures of a minute get records of their own. The rest are counted. */
final class LoginTally {
    /** For each reason, so that a flood of one kind hides no other. */
    static final int RECORDS_A_MINUTE = 100;

    private final LongSupplier clock;
    private Map<LoginFailure, Long> counts = new EnumMap<>(LoginFailure.class);
    private long minuteBegan;

    LoginTally(LongSupplier clock) {
        this.clock = clock;
        this.minuteBegan = clock.getAsLong();
    }

    /** Counts a failure, and says whether it gets a record. */
    synchronized boolean add(LoginFailure reason) {
        return counts.merge(reason, 1L, Long::sum) <= RECORDS_A_MINUTE;
    }

    synchronized boolean isMinuteOver() {
        return clock.getAsLong() - minuteBegan >= TimeUnit.MINUTES.toNanos(1);
    }

    /** How many failures went without a record. The next minute begins. */
    synchronized Map<LoginFailure, Long> takeUnrecorded() {
        Map<LoginFailure, Long> unrecorded = counts;
        counts = new EnumMap<>(LoginFailure.class);
        minuteBegan = clock.getAsLong();
        unrecorded.replaceAll((reason, count) -> count - RECORDS_A_MINUTE);
        unrecorded.values().removeIf(count -> count <= 0);
        return unrecorded;
    }
}

package dev.porthole.limit;

import dev.porthole.command.CallFailure;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Calls a minute and rows an hour, for each caller. Each method returns the refusal, or null to go on. */
public final class Quotas {
    private static final long SECOND = 1_000_000_000;

    private volatile @Nullable Meters meters;

    private record Meters(Meter calls, Meter rows) {}

    public @Nullable CallFailure takeCall(String caller, OptionalLong perMinute) {
        if (perMinute.isEmpty()) {
            return null;
        }
        long wait = meters().calls().take(caller, perMinute.getAsLong(), 1);
        return wait == 0
                ? null
                : refusal("You have reached your limit of " + perMinute.getAsLong() + " calls a minute. "
                        + retryIn(wait) + ".");
    }

    /** Spares MongoDB a query whose rows could not be handed over. */
    public @Nullable CallFailure checkRowsLeft(String caller, OptionalLong perHour) {
        if (perHour.isEmpty()) {
            return null;
        }
        long wait = meters().rows().untilAny(caller, perHour.getAsLong());
        return wait == 0
                ? null
                : refusal("You have reached your limit of " + perHour.getAsLong() + " rows an hour. " + retryIn(wait)
                        + ".");
    }

    /** Rows are paid for before they leave, so calls that run side by side cannot overdraw the limit. */
    public @Nullable CallFailure takeRows(String caller, OptionalLong perHour, int rows) {
        if (perHour.isEmpty() || rows == 0) {
            return null;
        }
        long limit = perHour.getAsLong();
        Meter meter = meters().rows();
        long wait = rows > limit ? meter.untilAny(caller, limit) : meter.take(caller, limit, rows);
        if (wait == 0 && rows <= limit) {
            return null;
        }
        long left = meter.remaining(caller, limit);
        String state = "This page has " + rows + " rows, and " + left + " are left of your limit of " + limit
                + " rows an hour. ";
        if (rows > limit) {
            return refusal(state + (wait == 0 ? "Retry now" : retryIn(wait)) + " with a \"limit\" of at most "
                    + Math.max(1, left) + ".");
        }
        return refusal(
                state + retryIn(wait) + (left == 0 ? "." : ", or now with a \"limit\" of at most " + left + "."));
    }

    private Meters meters() {
        Meters made = meters;
        return made == null ? makeMeters() : made;
    }

    private synchronized Meters makeMeters() {
        Meters made = meters;
        if (made == null) {
            made = new Meters(new Meter(Duration.ofMinutes(1)), new Meter(Duration.ofHours(1)));
            meters = made;
        }
        return made;
    }

    private static String retryIn(long nanos) {
        long seconds = (nanos - 1) / SECOND + 1;
        return "Retry in " + seconds + (seconds == 1 ? " second" : " seconds");
    }

    private static CallFailure refusal(String message) {
        return new CallFailure(CallFailure.Kind.BUSY, message);
    }
}

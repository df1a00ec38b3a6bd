package dev.porthole.guard;

import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.bson.BsonDocument;

/** What one row of a query may cost MongoDB, and how much of that one pass over the query has used. */
final class GrowthBudget {
    static final long MAX_BYTES = 64L << 20;

    /** A step is about a nanosecond. MongoDB looks at its deadline only between rows, and not after each. */
    static final long MAX_STEPS = 250_000_000;

    static final long MAX_ROWS = 1_000_000;

    /** The body of a {@code $reduce} is walked several times, so nested ones could make the check itself slow. */
    private static final long MAX_EFFORT = 5_000_000;

    private static final String ADVICE = " Use a shorter $range, fewer loops inside each other, and no value that is"
            + " repeated within itself again and again.";

    /** The most items of a list whose length is known only when the query runs. */
    private final int computedLength;

    /** The calls of {@code $range} that must be held to that length in the command. */
    final Set<BsonDocument> computedRanges = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Location at;
    private boolean leansOnComputedLength;
    private double bytes;
    private double steps;
    private long effort;

    GrowthBudget(int computedLength, long effortSoFar, Location at) {
        this.computedLength = computedLength;
        this.effort = effortSoFar;
        this.at = at;
    }

    Amount computedLength() {
        leansOnComputedLength = true;
        return Amount.of(computedLength);
    }

    /** Whether the query might pass with a shorter computed length. */
    boolean isWorthRetrying() {
        return leansOnComputedLength && effort <= MAX_EFFORT;
    }

    long effort() {
        return effort;
    }

    Extent admit(Extent value, String maker) {
        spendEffort(value.nodes());
        if (value.size().assumed() > MAX_BYTES) {
            throw tooLarge(maker);
        }
        return value;
    }

    void spendEffort(long amount) {
        effort += amount;
        if (effort > MAX_EFFORT) {
            throw new Refusal(at, "The query has too many nested loops and wide objects to check. Simplify it.");
        }
    }

    /** New memory adds up over the whole query, since MongoDB computes constants first and keeps them all. */
    void allocate(Amount amount, String maker) {
        bytes += amount.assumed();
        if (bytes > MAX_BYTES) {
            throw tooLarge(maker);
        }
    }

    void work(double amount, String maker) {
        // A trial runs zero times, on values that may be endless.
        steps += Double.isNaN(amount) ? 0 : amount;
        if (steps > MAX_STEPS) {
            throw new Refusal(at, "With " + maker + ", the query could compute for too long on one row." + ADVICE);
        }
    }

    double requireRows(double rows, String maker) {
        if (rows > MAX_ROWS) {
            throw new Refusal(
                    at,
                    "With " + maker + ", the query could make more than " + MAX_ROWS + " rows out of one. Unwind"
                            + " fewer or shorter generated lists.");
        }
        return rows;
    }

    Refusal tooLarge(String maker) {
        return new Refusal(
                at,
                "With " + maker + ", the query could build more than " + (MAX_BYTES >> 20) + " MiB for one row."
                        + ADVICE);
    }
}

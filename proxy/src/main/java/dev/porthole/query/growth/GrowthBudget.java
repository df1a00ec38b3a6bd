package dev.porthole.query.growth;

import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import java.util.Optional;

/** What one row of a query may cost MongoDB, and how much of that one pass over the query has used. */
final class GrowthBudget {
    static final long MAX_BYTES = 64L << 20;

    /** A step is about a nanosecond. MongoDB looks at its deadline only between rows, and not after each. */
    static final long MAX_STEPS = 250_000_000;

    static final long MAX_ROWS = 1_000_000;

    /** As deep as MongoDB stores a document. It walks values by recursion, and dies of one that is far deeper. */
    private static final int MAX_NESTING = 180;

    /** MongoDB itself holds a {@code $densify} to this. */
    static final int MAX_DENSE_ROWS = 500_000;

    /** For all the stages of a query that keep rows, taken together. */
    private static final long MAX_HELD_BYTES = 512L << 20;

    /** Beyond this a stage moves its rows to disk, where a byte counts for less. */
    private static final long SPILL_BYTES = 100L << 20;

    private static final int BYTES_ON_DISK_FOR_ONE = 8;

    /** MongoDB looks at its deadline after so many rows at the latest, so the work of further ones can be stopped. */
    private static final int ROWS_BETWEEN_DEADLINES = 128;

    /** The rows made out of one share the steps of so many. */
    private static final int ROWS_OF_FULL_WORK = 4;

    /** Enough for the worst pattern at each position of one text, and for ordinary ones beside it. */
    private static final int MAX_RUNAWAY_SEARCHES = Backtracking.STORED_TEXT + 1;

    /** The most that replacements may make of stored text, where the worst case is longer. */
    static final int MAX_REPLACED_BYTES = 1_000_000;

    /** The body of a {@code $reduce} is walked several times, so nested ones could make the check itself slow. */
    private static final long MAX_EFFORT = 5_000_000;

    private static final String ADVICE = " Use a shorter $range, fewer loops inside each other, and no value that is"
            + " repeated within itself again and again.";

    /** The most items of a list whose length is known only when the query runs, in the order in which they are tried. */
    private static final int[] COMPUTED_LENGTHS = {
        MAX_DENSE_ROWS, 100_000, 30_000, 10_000, 3000, 1000, 500, 300, 100, 30, 10
    };

    final GrowthGuards guards = new GrowthGuards();

    private final Location at;
    private final int attempt;
    private final boolean countsDenseRows;
    private boolean couldCountDenseRows;
    private double heldBytes;
    private double weightOfAStep = 1;
    private boolean leansOnComputedLength;
    private double bytes;
    private double steps;
    private double backtracking;
    private long effort;

    private GrowthBudget(int attempt, boolean countsDenseRows, long effortSoFar, Location at) {
        this.attempt = attempt;
        this.countsDenseRows = countsDenseRows;
        this.effort = effortSoFar;
        this.at = at;
    }

    static GrowthBudget first(Location at) {
        return new GrowthBudget(0, false, 0, at);
    }

    /** A new budget with tighter guards, if the query might pass with one. */
    Optional<GrowthBudget> stricter() {
        if (!leansOnComputedLength || effort > MAX_EFFORT) {
            return Optional.empty();
        } else if (attempt + 1 < COMPUTED_LENGTHS.length) {
            return Optional.of(new GrowthBudget(attempt + 1, countsDenseRows, effort, at));
        }
        // The count takes in stored rows as well, so it is the last resort.
        return couldCountDenseRows ? Optional.of(new GrowthBudget(1, true, effort, at)) : Optional.empty();
    }

    Amount computedLength() {
        leansOnComputedLength = true;
        return Amount.of(COMPUTED_LENGTHS[attempt]);
    }

    /** Whether a guard is to count all rows that leave a {@code $densify}, and not only those that a list gathers. */
    boolean countsDenseRows() {
        couldCountDenseRows = !countsDenseRows;
        return countsDenseRows;
    }

    void writeGuards() {
        guards.write(COMPUTED_LENGTHS[attempt]);
    }

    Extent admit(Extent value, String maker) {
        spendEffort(value.nodes());
        if (value.size().assumed() > MAX_BYTES) {
            throw tooLarge(maker);
        } else if (value.nesting() > MAX_NESTING) {
            throw new Refusal(
                    at,
                    "With " + maker + ", the query could nest a value more than " + MAX_NESTING
                            + " levels deep. Collect values in one list, and not each inside the last.");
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

    /** What a stage keeps until it has seen all its rows. */
    void hold(double amount, String maker) {
        heldBytes += Math.min(amount, SPILL_BYTES) + Math.max(0, amount - SPILL_BYTES) / BYTES_ON_DISK_FOR_ONE;
        if (heldBytes > MAX_HELD_BYTES) {
            throw new Refusal(
                    at,
                    "With " + maker + ", the query could hold more than " + (MAX_HELD_BYTES >> 20)
                            + " MiB of generated rows. Make fewer or smaller rows, or group and sort them less often.");
        }
    }

    /** The work from here on is done for each of so many generated rows. */
    void forEachOf(double rows) {
        weightOfAStep = Math.max(1, Math.min(rows, ROWS_BETWEEN_DEADLINES) / ROWS_OF_FULL_WORK);
    }

    void work(double amount, String maker) {
        // A trial runs zero times, on values that may be endless.
        steps += Double.isNaN(amount) ? 0 : amount * weightOfAStep;
        if (steps > MAX_STEPS) {
            throw new Refusal(at, "With " + maker + ", the query could compute for too long on one row." + ADVICE);
        }
    }

    /** Has a budget of its own, since ordinary patterns count at a worst case that they hardly meet. */
    void backtrack(double amount, String maker) {
        backtracking += Double.isNaN(amount) ? 0 : amount * weightOfAStep;
        if (backtracking > MAX_RUNAWAY_SEARCHES * Backtracking.RUNAWAY_STEPS) {
            throw new Refusal(
                    at,
                    "With " + maker + ", the query could compute for too long on one row. Try fewer patterns, or"
                            + " each fewer times. Write them as constants with few repeats and choices, such as"
                            + " \"one|two\", without comments or the flag x, and start them with ^ where you can.");
        }
    }

    RowCount requireRows(RowCount rows, String maker) {
        if (rows.gathered() > MAX_ROWS) {
            throw new Refusal(
                    at,
                    "With " + maker + ", the query could make more than " + MAX_ROWS + " rows out of one. Unwind"
                            + " fewer or shorter generated lists.");
        }
        return rows;
    }

    Refusal refusal(String message) {
        return new Refusal(at, message);
    }

    Refusal tooLarge(String maker) {
        return new Refusal(
                at,
                "With " + maker + ", the query could build more than " + (MAX_BYTES >> 20) + " MiB for one row."
                        + ADVICE);
    }
}

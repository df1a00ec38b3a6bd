package dev.porthole.query.growth;

import dev.porthole.command.Bson;
import dev.porthole.hazard.Patterns;
import org.bson.BsonDocument;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Estimates the work of a pattern, whose ways to fail grow with the text and with the pattern itself. */
final class Backtracking {
    /** MongoDB gives up after so many ways from one position of the text. */
    private static final double MOST_WAYS = 10_000_000;

    private static final int STEPS_OF_A_WAY = 2;

    /** The work of a search that MongoDB gives up. */
    static final double RUNAWAY_STEPS = STEPS_OF_A_WAY * MOST_WAYS;

    /** A number or a date as text is counted as one position, since ordinary patterns would otherwise be refused on it. */
    private static final int SHORT_TEXT = 64;

    /** Any collection has text of about this length to offer, if only as an id. */
    private static final int STORED_TEXT = 32;

    private Backtracking() {}

    /** A constant pattern under the options of its call. Computed ones may hold the flag that changes how it reads. */
    static @Nullable BsonRegularExpression pattern(BsonValue regex, BsonDocument call) {
        BsonValue flags = call.get("options", Bson.text(""));
        boolean isComputed = flags instanceof BsonString text ? text.getValue().startsWith("$") : flags.isDocument();
        return Patterns.of(Bson.doc("$regex", regex).append("$options", isComputed ? Bson.text("x") : flags));
    }

    /** A stored pattern was not chosen to fit the text. */
    static boolean isStored(Extent pattern) {
        return pattern.textBytes().made() <= 1;
    }

    /**
     * On text that the query makes itself, and so can fit to the pattern's worst case.
     *
     * @param pattern null where it is computed
     */
    static double steps(@Nullable BsonRegularExpression pattern, double length) {
        if (length <= 1 || (pattern != null && Patterns.isTame(pattern))) {
            return length;
        }
        double unknown = Math.pow(2, length);
        double ways =
                pattern == null ? unknown : PatternWays.of(pattern, length).orElse(unknown);
        return STEPS_OF_A_WAY * Math.min(MOST_WAYS, ways) * Math.max(1, length - SHORT_TEXT);
    }

    /** On any text, however little of it the query makes. A pattern that cannot be read counts as a runaway. */
    static double stepsOnAnyText(@Nullable BsonRegularExpression pattern) {
        if (pattern == null) {
            return RUNAWAY_STEPS;
        } else if (Patterns.isTame(pattern)) {
            return 0;
        }
        // The ways that need no text are tried again from each position.
        double idle = Math.min(MOST_WAYS, PatternWays.of(pattern, 0).orElse(0)) * SHORT_TEXT;
        double ways = Math.min(MOST_WAYS, PatternWays.of(pattern, STORED_TEXT).orElse(MOST_WAYS));
        return STEPS_OF_A_WAY * Math.max(idle, ways);
    }
}

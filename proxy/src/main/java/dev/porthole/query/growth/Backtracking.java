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
    private static final int STEPS_OF_A_WAY = 2;

    /** The work of a search that MongoDB gives up at its first position. */
    static final double RUNAWAY_STEPS = STEPS_OF_A_WAY * PatternWays.MOST_FROM_A_POSITION;

    /** Any collection has text of about this length to offer, if only as an id. */
    static final int STORED_TEXT = 32;

    private Backtracking() {}

    /** A constant pattern under the options of its call. Computed ones may hold the flag that changes how it reads. */
    static @Nullable BsonRegularExpression pattern(BsonValue regex, BsonDocument call) {
        BsonValue flags = call.get("options", Bson.text(""));
        boolean isComputed = flags instanceof BsonString text ? text.getValue().startsWith("$") : flags.isDocument();
        return Patterns.of(Bson.doc("$regex", regex).append("$options", isComputed ? Bson.text("x") : flags));
    }

    /**
     * On text that the query makes itself, and so can fit to the pattern's worst case.
     *
     * @param pattern null where it is computed
     */
    static double steps(@Nullable BsonRegularExpression pattern, double length) {
        if (length <= 1) {
            return length;
        }
        double steps = Math.max(length, search(pattern, length));
        // The further positions of a short text are charged as those of any text.
        return length <= STORED_TEXT ? Math.min(steps, RUNAWAY_STEPS) : steps;
    }

    /** On any text, however little of it the query makes. */
    static double stepsOnAnyText(@Nullable BsonRegularExpression pattern) {
        return search(pattern, STORED_TEXT);
    }

    private static double search(@Nullable BsonRegularExpression pattern, double length) {
        if (pattern == null) {
            return STEPS_OF_A_WAY * PatternWays.worst(length);
        }
        return Patterns.isTame(pattern) ? 0 : STEPS_OF_A_WAY * PatternWays.of(pattern, length);
    }
}

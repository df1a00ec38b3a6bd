package dev.porthole.guard;

import java.util.regex.Pattern;
import org.bson.BsonRegularExpression;
import org.jspecify.annotations.Nullable;

/** Estimates the work of a pattern on text that a query makes itself, and so can fit to the pattern's worst case. */
final class Backtracking {
    /** MongoDB gives up after so many ways from one position of the text. */
    private static final double MOST_WAYS = 10_000_000;

    private static final int STEPS_OF_A_WAY = 2;

    /** A number or a date as text is counted as one position, since ordinary patterns would otherwise be refused on it. */
    private static final int SHORT_TEXT = 64;

    private static final Pattern REPEATS_A_GROUP = Pattern.compile("\\)[*+{]|\\(\\?[R0-9&+-]|\\\\g");

    private static final Pattern ESCAPE = Pattern.compile("\\\\.");

    private Backtracking() {}

    /** @param pattern null where it is computed */
    static double steps(@Nullable BsonRegularExpression pattern, double length) {
        if (length <= 1 || (pattern != null && Patterns.isTame(pattern))) {
            return length;
        }
        double ways = pattern == null ? Math.pow(2, length) : ways(pattern, length);
        return STEPS_OF_A_WAY * Math.min(MOST_WAYS, ways) * Math.max(1, length - SHORT_TEXT);
    }

    private static double ways(BsonRegularExpression pattern, double length) {
        String text = pattern.getPattern();
        if (pattern.getOptions().contains("x") || REPEATS_A_GROUP.matcher(text).find()) {
            return Math.pow(2, length);
        }
        double ways = 1;
        int repeats = 0;
        int branches = 1;
        for (char each : ESCAPE.matcher(text).replaceAll("_").toCharArray()) {
            switch (each) {
                case '*', '+', '{' -> {
                    // The ways to share the text out among the repeats.
                    repeats++;
                    ways *= (length + repeats) / repeats;
                }
                case '?' -> ways *= 2;
                case '|' -> branches++;
                case ')' -> {
                    ways *= branches;
                    branches = 1;
                }
                default -> {}
            }
        }
        return ways * branches;
    }
}

package dev.porthole.hazard;

import dev.porthole.command.Bson;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.BsonDocument;
import org.bson.BsonRegularExpression;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Judges regular expressions: one that backtracks badly could tell, by its time, what a hidden value starts with. */
public final class Patterns {
    private static final int MAX_TAME_LENGTH = 512;

    /** Matches one character, or none. */
    private static final String ATOM = "(?:[^\\\\()\\[\\]{}|*+?]|\\\\[^A-Za-z0-9]|\\\\[dDwWsSbBAzZ]"
            + "|\\[\\^?+(?:[^\\\\\\[\\]]|\\\\[^A-Za-z0-9]|\\\\[dDwWsS])++\\])";

    private static final String RUN = ATOM + "*+";
    private static final String CHOICES = RUN + "(?:\\|" + RUN + ")*+";
    private static final String ONE_GROUP = RUN + "\\((?:\\?:)?+" + CHOICES + "\\)" + RUN;
    private static final String ONE_REPEAT = "\\^" + RUN + "(?:[*+?]|\\{\\d{1,3}(?:,\\d{0,3})?\\})" + RUN;
    private static final String OPEN_END = RUN + "\\*";

    /** The forms whose work grows only with the length of the text. */
    private static final Pattern TAME =
            Pattern.compile(String.join("|", CHOICES, ONE_GROUP, ONE_REPEAT, OPEN_END), Pattern.DOTALL);

    /** Literal characters, but for a last one that a quantifier makes optional. */
    private static final Pattern FIXED_START = Pattern.compile("\\^(?:[\\p{L}\\p{N}_ @:/-](?![*?{])){1,100}");

    private Patterns() {}

    /** For a BSON pattern, or operators that hold {@code $regex}. */
    public static boolean isTame(BsonValue regex) {
        BsonRegularExpression pattern = of(regex);
        return pattern != null
                && pattern.getPattern().length() <= MAX_TAME_LENGTH
                // These flags change what whitespace, # and ^ mean.
                && !pattern.getOptions().contains("x")
                && !pattern.getOptions().contains("m")
                && TAME.matcher(pattern.getPattern()).matches();
    }

    /** A tame pattern that matches all that this one does, and that an index can serve. */
    public static Optional<BsonRegularExpression> prefixOf(BsonValue regex) {
        BsonRegularExpression pattern = of(regex);
        if (pattern == null
                || !pattern.getOptions().isEmpty()
                || pattern.getPattern().contains("|")
                || pattern.getPattern().contains("\\E")
                || pattern.getPattern().contains("\\Q")
                || pattern.getPattern().contains("(?#")) {
            return Optional.empty();
        }
        Matcher start = FIXED_START.matcher(pattern.getPattern());
        return start.lookingAt() ? Optional.of(new BsonRegularExpression(start.group())) : Optional.empty();
    }

    public static boolean hasFixedStart(BsonRegularExpression pattern) {
        return prefixOf(pattern).isPresent();
    }

    public static @Nullable BsonRegularExpression of(BsonValue regex) {
        if (!(regex instanceof BsonDocument operators)) {
            return regex.isRegularExpression() ? regex.asRegularExpression() : null;
        }
        BsonValue pattern = operators.get("$regex", Bson.ZERO);
        String options =
                operators.isString("$options") ? operators.getString("$options").getValue() : "";
        if (pattern instanceof BsonRegularExpression typed) {
            return new BsonRegularExpression(typed.getPattern(), typed.getOptions() + options);
        }
        return pattern.isString() ? new BsonRegularExpression(pattern.asString().getValue(), options) : null;
    }
}

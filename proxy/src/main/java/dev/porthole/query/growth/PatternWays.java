package dev.porthole.query.growth;

import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.BsonRegularExpression;

/**
 * A bound on the ways in which a pattern, or a part of one, can be tried from one position of a text.
 *
 * @param all on the whole text
 * @param each on one character, which bounds what each further one multiplies a repeated group by
 */
record PatternWays(double all, double each, boolean mayBeEmpty) {
    private static final PatternWays CHARACTER = new PatternWays(1, 1, false);
    private static final PatternWays NOTHING = new PatternWays(1, 1, true);

    /** Deeper groups than MongoDB compiles. */
    private static final int MAX_GROUPS = 250;

    private static final Pattern ONE_CHARACTER =
            Pattern.compile("[^\\\\()\\[|*+?^$]|\\\\(?:[^A-Za-z0-9]|[dDwWsShHvVnrtfe]|[pPx]\\{[\\w^&=: ]++}|[pP]\\w|x)"
                    + "|\\[\\^?+]?+(?:\\[:\\^?[a-z]++:]|\\\\[^QEc]|[^\\\\\\]])*+]");
    private static final Pattern ASSERTION = Pattern.compile("[$^]|\\\\(?:[bBAzZ]|\\d++)|\\(\\?[ims-]++\\)");
    private static final Pattern GROUP = Pattern.compile("\\((?:\\?(?:[ims-]*+:|>|P?<\\w++>|(<?[=!]))|(?![?*]))");
    private static final Pattern REPEAT =
            Pattern.compile("(?:([*+?])|\\{ *+(?=,? *+\\d)(\\d*+) *+(?:(,) *+(\\d*+) *+)?})[?+]?");

    /** Empty where the pattern holds what is not understood here, such as recursion or a comment. */
    static OptionalDouble of(BsonRegularExpression pattern, double length) {
        Reader reader = new Reader(pattern.getPattern(), length);
        double ways = reader.branches(0).all;
        return reader.position < reader.text.length()
                        || reader.isLost
                        || pattern.getOptions().contains("x")
                ? OptionalDouble.empty()
                : OptionalDouble.of(ways);
    }

    private PatternWays then(PatternWays next) {
        return new PatternWays(all * next.all, each * next.each, mayBeEmpty && next.mayBeEmpty);
    }

    private PatternWays or(PatternWays other) {
        return new PatternWays(all + other.all, each + other.each, mayBeEmpty || other.mayBeEmpty);
    }

    /** With the choices within each round, but not that of how many rounds there are. */
    private PatternWays repeated(double least, double most, double length) {
        // A round that takes no text ends an open repeat, but a counted one goes on.
        double idle = !mayBeEmpty ? 0 : Double.isFinite(most) ? most : least + 1;
        return new PatternWays(
                Math.min(Math.pow(all, Math.min(most, length + idle)), Math.pow(each, length + Math.max(1, idle))),
                Math.pow(each, Math.min(most, 1 + idle)),
                mayBeEmpty || least == 0);
    }

    private static final class Reader {
        private final String text;
        private final double length;
        private final Matcher matcher;
        private int position;
        private boolean isLost;

        Reader(String text, double length) {
            this.text = text;
            this.length = length;
            this.matcher = REPEAT.matcher(text);
        }

        PatternWays branches(int depth) {
            PatternWays ways = sequence(depth);
            while (takes('|')) {
                ways = ways.or(sequence(depth));
            }
            return ways;
        }

        private PatternWays sequence(int depth) {
            PatternWays ways = NOTHING;
            int repeats = 0;
            while (!isLost && position < text.length() && "|)".indexOf(text.charAt(position)) < 0) {
                PatternWays part = atom(depth);
                if (takes(REPEAT)) {
                    double least = least();
                    double most = Math.max(least, most());
                    PatternWays rounds = NOTHING;
                    if (most > least && part.mayBeEmpty) {
                        double counts = Double.isFinite(most) ? most - least + 1 : length + 2;
                        rounds = new PatternWays(counts, Double.isFinite(most) ? counts : 3, true);
                    } else if (most > least) {
                        // The ways to share the text out among the repeats.
                        boolean isOptional = most - least == 1;
                        repeats += isOptional ? 0 : 1;
                        rounds = isOptional
                                ? new PatternWays(Math.min(2, length + 1), 2, true)
                                : new PatternWays((length + repeats) / repeats, (1.0 + repeats) / repeats, true);
                    }
                    part = part.repeated(least, most, length).then(rounds);
                }
                ways = ways.then(part);
            }
            return ways;
        }

        private PatternWays atom(int depth) {
            if (takes(REPEAT)) {
                // A repeat of a repeat would otherwise pass for plain characters.
                isLost = true;
                return NOTHING;
            } else if (takes(ASSERTION)) {
                return NOTHING;
            } else if (takes(ONE_CHARACTER)) {
                return CHARACTER;
            } else if (depth < MAX_GROUPS && takes(GROUP)) {
                boolean looksAround = matcher.group(1) != null;
                PatternWays inner = branches(depth + 1);
                isLost |= !takes(')');
                return looksAround ? new PatternWays(inner.all, inner.all, true) : inner;
            }
            isLost = true;
            return NOTHING;
        }

        private double least() {
            return matcher.group(1) == null ? count(2, 0) : "+".equals(matcher.group(1)) ? 1 : 0;
        }

        private double most() {
            if (matcher.group(1) != null) {
                return "?".equals(matcher.group(1)) ? 1 : Double.POSITIVE_INFINITY;
            }
            return matcher.group(3) == null ? count(2, 0) : count(4, Double.POSITIVE_INFINITY);
        }

        private double count(int group, double byDefault) {
            String digits = matcher.group(group);
            return digits.isEmpty() ? byDefault : Math.min(Integer.MAX_VALUE, Double.parseDouble(digits));
        }

        private boolean takes(char expected) {
            boolean found = position < text.length() && text.charAt(position) == expected;
            position += found ? 1 : 0;
            return found;
        }

        private boolean takes(Pattern token) {
            boolean found =
                    matcher.usePattern(token).region(position, text.length()).lookingAt();
            position = found ? matcher.end() : position;
            return found;
        }
    }
}

package dev.porthole.query.growth;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.BsonRegularExpression;

/**
 * A bound on the ways in which a pattern, or a part of one, can be tried on a text.
 *
 * @param all on the whole text
 * @param each on one character, which bounds what each further one multiplies a repeated group by
 */
record PatternWays(double all, double each, Ambiguity ambiguity) {
    /** MongoDB gives up after so many ways from one position of the text. */
    static final double MOST_FROM_A_POSITION = 10_000_000;

    private static final PatternWays NOTHING = new PatternWays(1, 1, Ambiguity.NOTHING);

    /** Deeper groups than MongoDB compiles. */
    private static final int MAX_GROUPS = 250;

    private static final Pattern ONE_CHARACTER = Pattern.compile(
            "[^\\\\()\\[|*+?^$]|\\\\(?:[^A-Za-z0-9]|[dDwWsShHvVnrtfe]|[pPx]\\{[\\w^&=: ]++}|[pP]\\w|x\\p{XDigit}{0,2})"
                    + "|\\[\\^?+]?+(?:\\[:\\^?[a-z]++:]|\\\\[^QEc]|[^\\\\\\]])*+]");
    private static final Pattern ASSERTION = Pattern.compile("[$^]|\\\\[bBAzZ]|\\(\\?[ims-]++\\)");
    private static final Pattern BACK_REFERENCE = Pattern.compile("\\\\\\d++");
    private static final Pattern ANCHOR = Pattern.compile("(?:\\(\\?[is-]++\\))?+(?:\\^|\\\\A)(?![*+?{])");
    private static final Pattern MULTILINE = Pattern.compile("\\(\\?[is-]*+m");
    private static final Pattern GROUP = Pattern.compile("\\((?:\\?(?:[ims-]*+:|>|P?<\\w++>|(<?[=!]))|(?![?*]))");
    private static final Pattern REPEAT =
            Pattern.compile("(?:([*+?])|\\{ *+(?=,? *+\\d)(\\d*+) *+(?:(,) *+(\\d*+) *+)?})[?+]?");

    /** From all positions together. What is not understood here, such as recursion or a comment, counts as the worst. */
    static double of(BsonRegularExpression pattern, double length) {
        Reader reader = new Reader(pattern, length);
        double ways = reader.branches(0).all;
        if (reader.position < reader.text.length()
                || reader.isLost
                || pattern.getOptions().contains("x")) {
            return worst(length);
        }
        return Math.min(ways, reader.isRetried ? worst(length) : MOST_FROM_A_POSITION);
    }

    static double worst(double length) {
        return MOST_FROM_A_POSITION * length;
    }

    private PatternWays then(PatternWays next) {
        return new PatternWays(all * next.all, each * next.each, ambiguity.then(next.ambiguity));
    }

    private PatternWays or(PatternWays other) {
        return new PatternWays(all + other.all, each + other.each, ambiguity.or(other.ambiguity));
    }

    /** A choice that takes no text of its own. */
    private static PatternWays choice(double all, double each) {
        return new PatternWays(all, each, Ambiguity.NOTHING);
    }

    /** With the choices within each round, but not that of how many rounds there are. */
    private PatternWays repeated(double least, double most, double length) {
        // A round that takes no text ends an open repeat, but a counted one goes on.
        double idle = !ambiguity.mayBeEmpty() ? 0 : Double.isFinite(most) ? most : least + 1;
        return new PatternWays(
                Math.min(Math.pow(all, Math.min(most, length + idle)), Math.pow(each, length + Math.max(1, idle))),
                Math.pow(each, Math.min(most, 1 + idle)),
                ambiguity.repeated(least, most));
    }

    private static final class Reader {
        private final String text;
        private final double length;
        private final Matcher matcher;
        private final boolean hasLines;
        private int position;
        private boolean isLost;

        /** Whether MongoDB tries it again from each position. */
        private boolean isRetried;

        Reader(BsonRegularExpression pattern, double length) {
            this.text = pattern.getPattern();
            this.length = length;
            this.matcher = REPEAT.matcher(text);
            this.hasLines = pattern.getOptions().contains("m")
                    || MULTILINE.matcher(text).find();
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
            if (depth == 0 && (hasLines || !takes(ANCHOR))) {
                // The text that is skipped is like one more repeat.
                isRetried = true;
                repeats++;
                ways = choice(length + 1, 2);
            }
            while (!isLost && position < text.length() && "|)".indexOf(text.charAt(position)) < 0) {
                PatternWays part = atom(depth);
                if (takes(REPEAT)) {
                    double least = least();
                    double most = Math.max(least, most());
                    PatternWays rounds = NOTHING;
                    Ambiguity whole = part.ambiguity.repeated(least, most);
                    // However many choices it holds, it then has one way to take each length of text.
                    boolean isOneRun = most > 1 && !whole.isPossible() && (most - least > 1 || part.all > 1);
                    if (most > least && part.ambiguity.mayBeEmpty()) {
                        double counts = Double.isFinite(most) ? most - least + 1 : length + 2;
                        rounds = choice(counts, Double.isFinite(most) ? counts : 3);
                    } else if (isOneRun || most - least > 1) {
                        // The ways to share the text out among the repeats.
                        repeats++;
                        rounds = choice((length + repeats) / repeats, (1.0 + repeats) / repeats);
                    } else if (most > least) {
                        rounds = choice(2, 2);
                    }
                    part = (isOneRun ? new PatternWays(1, 1, whole) : part.repeated(least, most, length)).then(rounds);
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
            } else if (takes(BACK_REFERENCE)) {
                return new PatternWays(1, 1, Ambiguity.UNKNOWN);
            } else if (takes(ONE_CHARACTER)) {
                return new PatternWays(1, 1, Ambiguity.of(CharacterSet.of(matcher.group())));
            } else if (depth < MAX_GROUPS && takes(GROUP)) {
                boolean looksAround = matcher.group(1) != null;
                PatternWays inner = branches(depth + 1);
                isLost |= !takes(')');
                return looksAround ? new PatternWays(inner.all, inner.all, Ambiguity.UNKNOWN) : inner;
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

package dev.porthole.query.growth;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * At least the characters that a part of a pattern can match, under any flags.
 *
 * @param low a bit for each of the first 64 characters of ASCII
 * @param high a bit for each of the other 64, among which are the letters
 */
record CharacterSet(long low, long high, boolean beyondAscii) {
    static final CharacterSet NONE = new CharacterSet(0, 0, false);
    static final CharacterSet ALL = NONE.complement();

    private static final CharacterSet DIGITS = range('0', '9');
    private static final CharacterSet CAPITALS = range('A', 'Z');
    private static final CharacterSet WORD =
            DIGITS.or(CAPITALS).or(range('a', 'z')).or(range('_', '_'));
    private static final CharacterSet SPACE = range('\t', '\r').or(range(' ', ' '));

    /** Their other cases include the Kelvin sign and the long s. */
    private static final CharacterSet FOLD_BEYOND_ASCII = range('k', 'k').or(range('s', 's'));

    private static final String LITERAL = "([ -~&&[^\\\\\\[]]|\\\\[ -~&&[^A-Za-z0-9]])";
    private static final Pattern MEMBER = Pattern.compile("\\\\([dwsDWS])|" + LITERAL + "(?:-" + LITERAL + ")?");

    /** Of a literal, an escape or a class in brackets. */
    static CharacterSet of(String atom) {
        boolean isNegated = atom.startsWith("[^");
        String members = atom.startsWith("[") ? atom.substring(isNegated ? 2 : 1, atom.length() - 1) : atom;
        Matcher member = MEMBER.matcher(members);
        CharacterSet set = NONE;
        for (int position = 0; position < members.length(); position = member.end()) {
            if (atom.equals(".") || !member.region(position, members.length()).lookingAt()) {
                return ALL;
            }
            set = set.or(
                    member.group(1) != null
                            ? named(member.group(1).charAt(0))
                            : range(members.charAt(member.end(2) - 1), members.charAt(member.end() - 1)));
        }
        return (isNegated ? set.complement() : set).inEitherCase();
    }

    CharacterSet or(CharacterSet other) {
        return new CharacterSet(low | other.low, high | other.high, beyondAscii || other.beyondAscii);
    }

    boolean overlaps(CharacterSet other) {
        return (low & other.low) != 0 || (high & other.high) != 0 || (beyondAscii && other.beyondAscii);
    }

    private static CharacterSet named(char letter) {
        return switch (letter) {
            case 'd' -> DIGITS;
            case 'w' -> WORD;
            case 's' -> SPACE;
            default -> named(Character.toLowerCase(letter)).complement();
        };
    }

    private static CharacterSet range(char from, char to) {
        long[] bits = new long[2];
        for (int character = from; character <= to; character++) {
            bits[character / Long.SIZE] |= 1L << (character % Long.SIZE);
        }
        return new CharacterSet(bits[0], bits[1], false);
    }

    private CharacterSet complement() {
        return new CharacterSet(~low, ~high, !beyondAscii);
    }

    private CharacterSet inEitherCase() {
        long capitals = (high | (high >>> ('a' - 'A'))) & CAPITALS.high;
        CharacterSet letters = new CharacterSet(0, capitals | (capitals << ('a' - 'A')), false);
        return or(letters).or(new CharacterSet(0, 0, letters.overlaps(FOLD_BEYOND_ASCII)));
    }
}

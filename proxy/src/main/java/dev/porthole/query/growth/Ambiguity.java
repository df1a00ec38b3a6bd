package dev.porthole.query.growth;

/**
 * Whether a part of a pattern can match one text in two ways. It cannot if the next character settles each choice in it,
 * as in {@code (-[a-z]+)*}.
 *
 * @param first what it can start with
 * @param further what it can go on with, where it could also end
 */
record Ambiguity(boolean isPossible, boolean mayBeEmpty, CharacterSet first, CharacterSet further) {
    static final Ambiguity NOTHING = new Ambiguity(false, true, CharacterSet.NONE, CharacterSet.NONE);
    static final Ambiguity UNKNOWN = new Ambiguity(true, true, CharacterSet.ALL, CharacterSet.ALL);

    static Ambiguity of(CharacterSet character) {
        return new Ambiguity(false, false, character, CharacterSet.NONE);
    }

    Ambiguity then(Ambiguity next) {
        return new Ambiguity(
                isPossible || next.isPossible || further.overlaps(next.first),
                mayBeEmpty && next.mayBeEmpty,
                mayBeEmpty ? first.or(next.first) : first,
                next.mayBeEmpty ? further.or(next.further) : next.further);
    }

    Ambiguity or(Ambiguity other) {
        boolean isEitherEmpty = mayBeEmpty || other.mayBeEmpty;
        return new Ambiguity(
                isPossible || other.isPossible || isEitherEmpty || first.overlaps(other.first),
                isEitherEmpty,
                first.or(other.first),
                further.or(other.further));
    }

    Ambiguity repeated(double least, double most) {
        return new Ambiguity(
                isPossible || mayBeEmpty || (most > 1 && further.overlaps(first)),
                mayBeEmpty || least == 0,
                first,
                most > least ? further.or(first) : further);
    }
}

package dev.porthole.promise;

/** What a field or an expression usually holds, so that most generated queries run without an error. */
enum Kind {
    INT,
    NUMBER,
    DECIMAL,
    TEXT,
    DIGITS,
    DATE,
    BOOL,
    ID,
    UUID,
    POINT,
    INTS,
    TEXTS,
    OBJECT,
    DOCUMENTS,
    ANY,
    /** An array in an order that MongoDB does not specify. */
    SET,
    /** A number whose last digits depend on the order of summing, so nothing is computed from it. */
    INEXACT;

    boolean isScalar() {
        return compareTo(UUID) <= 0;
    }

    boolean isArray() {
        return this == INTS || this == TEXTS || this == DOCUMENTS || this == SET || this == POINT;
    }

    boolean fits(Kind wanted) {
        return this == wanted
                || (wanted == ANY && this != SET && this != INEXACT)
                || (wanted == NUMBER && (this == INT || this == DECIMAL));
    }

    Kind element() {
        return switch (this) {
            case INTS -> INT;
            case TEXTS -> TEXT;
            case DOCUMENTS -> OBJECT;
            case POINT, SET -> ANY;
            default -> this;
        };
    }

    Kind array() {
        return switch (this) {
            case INT -> INTS;
            case TEXT -> TEXTS;
            case SET, INEXACT -> this;
            default -> ANY;
        };
    }

    /** A value of this kind, from a pool so small that filters match, sorts tie and joins find partners. */
    String literal(Dice dice) {
        return switch (this) {
            case INT -> String.valueOf(dice.below(6));
            // These doubles are exact, so that their decimal reading is the same number.
            case NUMBER, INEXACT -> dice.of("0.5", "2.25", "-1.5", "3", "3.0", "{$numberLong: '4'}");
            case DECIMAL -> "{$numberDecimal: '" + dice.of("25.31", "0.1", "19.99", "7") + "'}";
            case TEXT -> dice.of("'ab'", "'abc'", "'Ab'", "'banana'", "'zürich 🐪'", "''", "'north'", "'east'");
            case DIGITS -> dice.of("'7'", "'12'", "'300'");
            case DATE -> "{$date: '2026-0" + dice.of("1-15", "2-01", "2-02", "3-01") + "T00:00:00Z'}";
            case BOOL -> dice.of("true", "false");
            case ID -> "{$oid: '6a9d0100000000000000000" + dice.below(4) + "'}";
            case UUID -> "{$uuid: '0f8fad5b-d9cb-469f-a165-70867728951" + dice.below(3) + "'}";
            case POINT -> "[" + dice.below(5) + ", " + dice.below(5) + "]";
            case INTS, SET -> "[" + dice.list(0, 3, () -> INT.literal(dice)) + "]";
            case TEXTS -> "[" + dice.list(0, 3, () -> TEXT.literal(dice)) + "]";
            case OBJECT -> "{city: " + TEXT.literal(dice) + "}";
            case DOCUMENTS -> "[{sku: " + TEXT.literal(dice) + "}]";
            case ANY ->
                dice.percent(20)
                        ? dice.of("null", "[]", "[[1, 2], 3]", "[null]", "{$numberLong: '9007199254740993'}")
                        : dice.of(INT, INT, NUMBER, TEXT, TEXT, DATE, BOOL, ID, INTS, TEXTS, OBJECT, DOCUMENTS)
                                .literal(dice);
        };
    }
}

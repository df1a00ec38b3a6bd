package dev.porthole.scope;

/**
 * What a test says where it cannot tell: of values of different types, or of text that only a collation makes equal. A
 * scope starts with {@link #FAILS}, and each negation turns it over, so that doubt never admits a row.
 */
enum Doubt {
    FAILS,
    HOLDS;

    Doubt negated() {
        return this == FAILS ? HOLDS : FAILS;
    }
}

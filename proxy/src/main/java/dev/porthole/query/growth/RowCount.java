package dev.porthole.query.growth;

/**
 * How many rows a query can have made out of each stored one.
 *
 * @param gathered the most that a list can gather, since a guard counts the rows of a {@code $densify} there
 * @param passing the most that pass through a stage
 * @param needsGuard whether {@code gathered} holds only under that guard
 */
record RowCount(double gathered, double passing, boolean needsGuard) {
    static final RowCount ONE = exactly(1);

    static RowCount exactly(double rows) {
        return new RowCount(rows, rows, false);
    }

    RowCount plus(RowCount more) {
        return new RowCount(gathered + more.gathered, passing + more.passing, needsGuard || more.needsGuard);
    }

    RowCount times(double factor) {
        return new RowCount(gathered * factor, passing * factor, needsGuard);
    }

    RowCount atMost(double most) {
        return new RowCount(Math.min(gathered, most), Math.min(passing, most), needsGuard);
    }
}

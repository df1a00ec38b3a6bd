package dev.porthole.query.growth;

/**
 * An upper bound on a number of items or bytes, under two views of the stored data, whose size the check cannot know.
 *
 * @param made where each stored value is next to nothing, so that the query alone accounts for it
 * @param assumed where each stored value has a modest size
 */
record Amount(double made, double assumed) {
    static final Amount ZERO = of(0);
    static final Amount ONE = of(1);
    static final Amount UNKNOWN = of(Double.POSITIVE_INFINITY);

    static Amount of(double exactly) {
        return new Amount(exactly, exactly);
    }

    boolean isZero() {
        return assumed == 0;
    }

    boolean dependsOnStoredData() {
        return assumed != made;
    }

    boolean exceeds(Amount other) {
        return made > other.made || assumed > other.assumed;
    }

    Amount plus(Amount other) {
        return new Amount(made + other.made, assumed + other.assumed);
    }

    Amount plus(double more) {
        return new Amount(made + more, assumed + more);
    }

    Amount times(Amount other) {
        return new Amount(made * other.made, assumed * other.assumed);
    }

    Amount times(double factor) {
        return new Amount(made * factor, assumed * factor);
    }

    Amount max(Amount other) {
        return !other.exceeds(this) ? this : new Amount(Math.max(made, other.made), Math.max(assumed, other.assumed));
    }

    Amount atMost(double most) {
        return new Amount(Math.min(made, most), Math.min(assumed, most));
    }

    /** For what is one of many in a stored value, and so is smaller than a stored value is. */
    Amount asPart() {
        return new Amount(made, made + Math.ceil((assumed - made) / 8));
    }

    /** Where it would be after so many more steps like the one from {@code before}. */
    Amount continued(Amount before, Amount steps) {
        return new Amount(
                made + Math.max(0, made - before.made) * steps.made,
                assumed + Math.max(0, assumed - before.assumed) * steps.assumed);
    }
}

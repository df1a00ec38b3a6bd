package dev.porthole.policy;

import org.bson.BsonValue;

/** What a caller sees in place of a stored value. */
public sealed interface Mask {
    /** The last four characters of eight or more, after {@code ****}. */
    record LastFour() implements Mask {}

    /** The domain of the first address in the text. */
    record EmailDomain() implements Mask {}

    /** The UTC year of a date, as a number. */
    record Year() implements Mask {}

    record Constant(BsonValue value) implements Mask {}
}

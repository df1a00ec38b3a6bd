package dev.porthole.ejson;

import java.math.BigDecimal;
import java.math.MathContext;
import org.bson.types.Decimal128;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.NumberOutput;

/** Chooses the type that keeps the digits of a JSON number. */
final class Numbers {
    private static final int DIGITS_A_DOUBLE_KEEPS = 15;
    private static final int DIGITS_THAT_NAME_A_DOUBLE = 17;

    private Numbers() {}

    /** As {@link #narrow}, for the text of a number that has a fraction or an exponent. */
    static @Nullable Number fraction(String text) {
        double value = Double.parseDouble(text);
        if (text.length() <= DIGITS_A_DOUBLE_KEEPS && Math.abs(value) >= Double.MIN_NORMAL) {
            return value;
        }
        try {
            BigDecimal exact = new BigDecimal(text);
            // Only the double has kept the sign of a zero.
            return exact.signum() == 0 ? Double.valueOf(value) : narrow(exact);
        } catch (NumberFormatException exponentOverflows) {
            return null;
        }
    }

    /** A double if the digits name one, else a decimal if one holds them, else the nearest double; null if none. */
    static @Nullable Number narrow(BigDecimal exact) {
        double nearest = exact.doubleValue();
        if (Double.isInfinite(nearest)) {
            return null;
        }
        if (names(exact, nearest)) {
            return nearest;
        }
        if (decimal(exact.toString()) != null) {
            return exact;
        }
        return nearest == 0 ? null : nearest;
    }

    /** Null unless a decimal holds the number exactly. */
    static @Nullable Decimal128 decimal(String text) {
        try {
            return Decimal128.parse(text);
        } catch (NumberFormatException | ArithmeticException e) {
            return null;
        }
    }

    /** Programs print a double with the fewest digits that name it, or rounded to at most seventeen. */
    private static boolean names(BigDecimal digits, double value) {
        MathContext rounding = new MathContext(Math.min(digits.precision(), DIGITS_THAT_NAME_A_DOUBLE));
        return new BigDecimal(NumberOutput.toString(value, true)).compareTo(digits) == 0
                || new BigDecimal(value).round(rounding).compareTo(digits) == 0;
    }
}

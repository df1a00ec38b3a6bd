package dev.porthole.promise;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * Text that is equal for equal values. Which of two equal numbers a group keeps, the last digits of a sum and the order
 * of keys all follow the server's plan, which the promise does not cover.
 */
enum Canonical {
    /** Between twins, only sets may differ in order. */
    TWINS,
    /** Against the mirror, so may the arrays whose order the query left open. */
    MIRROR,
    /** Where a collation makes texts equal, MongoDB may keep any of them for all. */
    CASELESS;

    /** The generator starts the names of such arrays so. */
    static final String SET = "set";

    static final String BAG = "bag";

    /** In all hidden text. */
    static final String SECRET = "HIDDEN";

    private static final MathContext DIGITS = new MathContext(9);

    List<String> of(List<BsonValue> rows) {
        return rows.stream().map(row -> of(row, false)).toList();
    }

    private String of(BsonValue value, boolean unordered) {
        if (value.isDocument()) {
            return value.asDocument().entrySet().stream()
                    .map(entry -> entry.getKey() + ": " + of(entry.getValue(), isUnordered(entry.getKey())))
                    .sorted()
                    .collect(joining(", ", "{", "}"));
        }
        if (value.isArray()) {
            Stream<String> elements = value.asArray().stream().map(element -> of(element, false));
            return (unordered ? elements.sorted() : elements).collect(joining(", ", "[", "]"));
        }
        if (value.isString()) {
            String text = value.asString().getValue();
            return '"' + (this == CASELESS ? text.toLowerCase(Locale.ROOT) : text) + '"';
        }
        if (value.isInt32() || value.isInt64()) {
            return String.valueOf(value.asNumber().longValue());
        }
        if (value.isDouble() || value.isDecimal128()) {
            double number = value.asNumber().doubleValue();
            return Double.isFinite(number) ? number(new BigDecimal(number)) : String.valueOf(number);
        }
        String json = new BsonDocument("", value).toJson();
        return json.substring("{\"\": ".length(), json.length() - 1);
    }

    private boolean isUnordered(String name) {
        return name.startsWith(SET) || (this != TWINS && name.startsWith(BAG));
    }

    private static String number(BigDecimal number) {
        return (number.scale() <= 0 ? number : number.round(DIGITS))
                .setScale(6, RoundingMode.HALF_UP)
                .stripTrailingZeros()
                .toPlainString();
    }
}

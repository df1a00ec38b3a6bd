package dev.porthole.query.lenient;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.FilterSyntax;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.ejson.TextValues;
import dev.porthole.query.check.Operands;
import dev.porthole.query.check.Shape;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.jspecify.annotations.Nullable;

/** What a model may mean by a literal. It writes text or a number where the data holds a date, an id or a decimal. */
final class LiteralMeanings {
    /** A number as it is printed. Leading zeros and exponents mark a code, such as "007" or "12e4". */
    private static final Pattern PLAIN_NUMBER = Pattern.compile("-?(?:0|[1-9]\\d*)(?:\\.\\d+)?");

    /** Milliseconds since 1970 that fall between 1973 and 2286. */
    private static final long FIRST_LIKELY_MILLIS = 100_000_000_000L;

    private static final long LAST_LIKELY_MILLIS = 10_000_000_000_000L;

    private LiteralMeanings() {}

    /** One value where the type of {@code target} is known. Otherwise the literal, then a value for each other type. */
    static List<BsonValue> of(BsonValue literal, Shape target) {
        FieldType type = typeOf(target);
        if (type != null) {
            // Against text that the query itself made, a number is not known to mean its digits.
            BsonValue converted = type == FieldType.STRING && !target.isDeclared() ? null : as(type, literal);
            return List.of(converted == null ? literal : converted);
        }
        List<BsonValue> readings = new ArrayList<>(2);
        readings.add(literal);
        if (literal.isString()) {
            String text = LooseText.unwrapped(literal.asString().getValue());
            addIfAny(readings, typedText(text));
            if (!text.isEmpty()
                    && text.charAt(0) <= '9'
                    && PLAIN_NUMBER.matcher(text).matches()) {
                addIfAny(readings, number(text));
                addIfAny(readings, LooseText.year(text));
            }
        }
        addIfAny(readings, likelyInstant(readings.get(readings.size() - 1)));
        return Collections.unmodifiableList(readings);
    }

    /** Every value that an equality with the literal should match. */
    static List<BsonValue> equalTo(BsonValue literal, Shape target) {
        List<BsonValue> values = new ArrayList<>(2);
        for (BsonValue reading : of(literal, target)) {
            values.add(reading);
            addIfAny(values, decimalTwin(reading, target));
        }
        if (isKeptBeside(literal, values.get(0), target)) {
            values.add(literal);
        }
        if (literal.isArray() || (literal.isDocument() && !FilterSyntax.hasOperators(literal))) {
            BsonValue converted = throughout(literal, target);
            if (!converted.equals(literal)) {
                values.add(converted);
            }
        }
        return values;
    }

    /** A declared type is what most documents hold. One that holds the literal as it is must match too. */
    static boolean isKeptBeside(BsonValue literal, BsonValue converted, Shape target) {
        return target.isDeclared() && !converted.equals(literal);
    }

    /** The decimal with the digits of a double, where the two differ: 25.31, but not 25.5. */
    static @Nullable BsonDecimal128 decimalTwin(BsonValue value, Shape target) {
        FieldType type = typeOf(target);
        return (type == null || type == FieldType.NUMBER) && hasTwin(value)
                ? decimal(value.asDouble().getValue())
                : null;
    }

    private static boolean hasTwin(BsonValue value) {
        if (!value.isDouble() || !Double.isFinite(value.asDouble().getValue())) {
            return false;
        }
        double number = value.asDouble().getValue();
        // A fraction of more than 30 binary places has more than 17 digits, which spares most the exact comparison.
        double shifted = Math.scalb(number, 30);
        return shifted != Math.rint(shifted) || twinOrder(number) != 0;
    }

    /** Whether it spells a date or an id, or has a decimal twin. */
    static boolean hasOther(BsonValue literal) {
        return literal instanceof BsonString text ? typedText(text.getValue()) != null : hasTwin(literal);
    }

    /** Positive where the decimal twin is the greater of the two. */
    static int twinOrder(double number) {
        return digits(number).compareTo(new BigDecimal(number));
    }

    /** The date, ObjectId or UUID that the text spells. */
    static @Nullable BsonValue typedText(String written) {
        String text = LooseText.unwrapped(written);
        BsonValue date = LooseText.date(text);
        if (date != null) {
            return date;
        }
        BsonValue id = TextValues.objectId(text);
        return id != null ? id : TextValues.uuid(text);
    }

    /** Says why the literal cannot be read in the type of the field, if it cannot. */
    static @Nullable Refusal misfit(BsonValue literal, Shape target, Location at) {
        FieldType type = target.type();
        if (type == FieldType.INT
                && !target.isWhole()
                && !target.isOpen()
                && target.fields().isEmpty()
                && (literal.isDateTime()
                        || (literal.isString()
                                && LooseText.date(literal.asString().getValue()) != null))) {
            return new Refusal(
                    at, "The field shows only the year of its date. Compare it with a number, such as 1980.");
        }
        if (type == null || !target.isDeclared() || !literal.isString()) {
            return null;
        }
        String example = switch (type) {
            case DATE -> "\"2026-03-01\" or \"2026-03-01T09:30:00Z\"";
            case OBJECT_ID -> "24 hexadecimal digits";
            case UUID -> "32 hexadecimal digits, grouped 8-4-4-4-12";
            default -> null;
        };
        String text = literal.asString().getValue();
        if (example != null && !text.isEmpty() && as(type, literal) == null) {
            return new Refusal(
                    at,
                    "The field is of type " + type.label() + ", and " + quote(text) + " is not. Write " + example
                            + ".");
        }
        return null;
    }

    /** For a place that can take only one reading. */
    static Refusal ambiguous(String text, BsonValue typed, Location at, String toMeanText) {

        return new Refusal(
                at,
                quote(text) + " would be compared as text here. Write "
                        + Operands.shown(typed)
                        + ", or, if the field holds text, "
                        + toMeanText + ".");
    }

    static boolean isKnown(Shape target) {
        return typeOf(target) != null;
    }

    private static @Nullable FieldType typeOf(Shape target) {
        FieldType type = target.type();
        return type == FieldType.ARRAY || type == FieldType.OBJECT ? null : type;
    }

    private static @Nullable BsonValue as(FieldType type, BsonValue literal) {
        boolean integer = literal.isInt32() || literal.isInt64();
        if (literal.isString()) {
            return type == FieldType.STRING
                    ? null
                    : fromText(type, LooseText.unwrapped(literal.asString().getValue()));
        } else if (integer && type == FieldType.DATE) {
            long number = literal.asNumber().longValue();
            BsonValue year = LooseText.year(Long.toString(number));
            boolean inSeconds = number >= FIRST_LIKELY_MILLIS / 1000 && number < LAST_LIKELY_MILLIS / 1000;
            return year != null ? year : new BsonDateTime(inSeconds ? number * 1000 : number);
        } else if (integer && type == FieldType.STRING) {
            return Bson.text(Long.toString(literal.asNumber().longValue()));
        } else if (literal.isDouble() && type == FieldType.DECIMAL) {
            double number = literal.asDouble().getValue();
            return Double.isFinite(number) ? decimal(number) : null;
        }
        return null;
    }

    private static @Nullable BsonValue fromText(FieldType type, String text) {
        return switch (type) {
            case DATE -> anyDate(text);
            case OBJECT_ID -> TextValues.objectId(text);
            case UUID, BINARY -> TextValues.uuid(text);
            case DECIMAL -> TextValues.decimal(text);
            case INT, LONG, DOUBLE, NUMBER -> number(text);
            case BOOL -> text.equals("true") || text.equals("false") ? BsonBoolean.valueOf(text.equals("true")) : null;
            default -> null;
        };
    }

    private static @Nullable BsonValue anyDate(String text) {
        BsonValue date = text.length() == "2026".length() ? LooseText.year(text) : LooseText.date(text);
        return date != null ? date : likelyInstant(number(text));
    }

    private static @Nullable BsonValue likelyInstant(@Nullable BsonValue number) {
        long millis = number instanceof BsonInt64 whole ? whole.getValue() : 0;
        return millis >= FIRST_LIKELY_MILLIS && millis < LAST_LIKELY_MILLIS ? new BsonDateTime(millis) : null;
    }

    /** The value that the same digits would have as a JSON number. */
    private static @Nullable BsonValue number(String text) {
        BsonValue decimal = TextValues.decimal(text);
        if (decimal == null) {
            return null;
        }
        BigDecimal exact = new BigDecimal(text);
        if (exact.scale() == 0 && exact.unscaledValue().bitLength() < Long.SIZE) {
            return new BsonInt64(exact.longValue());
        }
        double nearest = exact.doubleValue();
        return Double.isFinite(nearest) && digits(nearest).compareTo(exact) == 0 ? new BsonDouble(nearest) : decimal;
    }

    private static BsonValue throughout(BsonValue literal, Shape target) {
        if (literal instanceof BsonArray array) {
            return new BsonArray(
                    array.stream().map(item -> throughout(item, target)).toList());
        } else if (literal instanceof BsonDocument document) {
            BsonDocument converted = new BsonDocument();
            document.forEach((name, value) ->
                    converted.put(name, throughout(value, target.fields().getOrDefault(name, Shape.ANY))));
            return converted;
        } else if (isKnown(target)) {
            return of(literal, target).get(0);
        }
        BsonValue other = literal.isString() ? typedText(literal.asString().getValue()) : decimalTwin(literal, target);
        return other == null ? literal : other;
    }

    private static BsonDecimal128 decimal(double number) {
        return new BsonDecimal128(new Decimal128(digits(number)));
    }

    private static BigDecimal digits(double number) {
        return BigDecimal.valueOf(number);
    }

    private static void addIfAny(List<BsonValue> values, @Nullable BsonValue value) {
        if (value != null) {
            values.add(value);
        }
    }
}

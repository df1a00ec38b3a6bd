package dev.porthole.scope;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.ejson.TextValues;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.bson.BsonBinary;
import org.bson.BsonBinarySubType;
import org.bson.BsonBoolean;
import org.bson.BsonDecimal128;
import org.bson.BsonDouble;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** The ways to write one value in another type. */
final class Spellings {
    private static final List<FieldType> READ_FROM_TEXT =
            List.of(FieldType.LONG, FieldType.BOOL, FieldType.DATE, FieldType.OBJECT_ID, FieldType.UUID);

    private static final Pattern FRACTION = Pattern.compile("-?(?:0|[1-9]\\d{0,17})\\.\\d{1,17}");

    private Spellings() {}

    /** Many identity providers send every claim as text. */
    static @Nullable BsonValue fromText(String text, FieldType type) {
        return switch (type) {
            case STRING -> new BsonString(text);
            case OBJECT_ID -> TextValues.objectId(text);
            case UUID, BINARY -> TextValues.uuid(text);
            case DATE -> TextValues.date(text);
            case DECIMAL -> TextValues.decimal(text);
            case BOOL -> text.equals("true") || text.equals("false") ? BsonBoolean.valueOf(text.equals("true")) : null;
            case INT, LONG, NUMBER, DOUBLE -> wholeNumber(text);
            case TIMESTAMP, OBJECT, ARRAY -> null;
        };
    }

    /** The value itself and, if it is text, each value that it spells. */
    static List<BsonValue> readings(BsonValue value) {
        List<BsonValue> readings = new ArrayList<>(List.of(value));
        if (value instanceof BsonString text) {
            READ_FROM_TEXT.forEach(type -> addIfAny(readings, fromText(text.getValue(), type)));
            addIfAny(readings, fraction(text.getValue()));
        }
        return readings;
    }

    /** All that a document may hold where this value was meant. */
    static List<BsonValue> all(BsonValue value) {
        List<BsonValue> all = readings(value);
        addIfAny(all, asText(value));
        addIfAny(all, otherFraction(all.get(value.isString() ? all.size() - 1 : 0)));
        if (value instanceof BsonBoolean truth) {
            all.add(truth.getValue() ? Bson.ONE : Bson.ZERO);
        } else if (value.equals(Bson.ONE) || value.equals(Bson.ZERO)) {
            all.add(BsonBoolean.valueOf(value.equals(Bson.ONE)));
        }
        return all;
    }

    static @Nullable BsonString asText(BsonValue value) {
        if (value instanceof BsonBinary binary) {
            boolean isUuid = binary.getType() == BsonBinarySubType.UUID_STANDARD.getValue()
                    && binary.getData().length == 2 * Long.BYTES;
            return isUuid ? Bson.text(binary.asUuid().toString()) : null;
        }
        return switch (value.getBsonType()) {
            case INT32, INT64 -> Bson.text(Long.toString(value.asNumber().longValue()));
            case DOUBLE -> Bson.text(Double.toString(value.asDouble().getValue()));
            case DECIMAL128 -> Bson.text(value.asDecimal128().getValue().toString());
            case BOOLEAN -> Bson.text(Boolean.toString(value.asBoolean().getValue()));
            case OBJECT_ID -> Bson.text(value.asObjectId().getValue().toHexString());
            default -> null;
        };
    }

    static @Nullable BsonValue fraction(String text) {
        return FRACTION.matcher(text).matches() ? new BsonDouble(Double.parseDouble(text)) : null;
    }

    /** The decimal with a double's digits, or the double with a decimal's. MongoDB holds 0.1 and 0.1 to differ. */
    static @Nullable BsonValue otherFraction(BsonValue value) {
        if (value instanceof BsonDouble number) {
            return TextValues.decimal(Double.toString(number.getValue()));
        }
        return value instanceof BsonDecimal128 number ? new BsonDouble(number.doubleValue()) : null;
    }

    /** A fraction as a field of this type stores it. Any other value stays as it is. */
    static BsonValue storedAs(FieldType type, BsonValue value) {
        boolean differs = value.isDouble() ? type == FieldType.DECIMAL : type == FieldType.DOUBLE;
        BsonValue other = differs ? otherFraction(value) : null;
        return other == null ? value : other;
    }

    /** One spelling only, so that tenant "007" never becomes tenant 7. */
    private static @Nullable BsonValue wholeNumber(String text) {
        if (text.isEmpty() || !Character.isDigit(text.charAt(text.length() - 1))) {
            return null;
        }
        try {
            long value = Long.parseLong(text);
            return Long.toString(value).equals(text) ? new BsonInt64(value) : null;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    private static void addIfAny(List<BsonValue> values, @Nullable BsonValue value) {
        if (value != null) {
            values.add(value);
        }
    }
}

package dev.porthole.policy;

import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.ejson.ExtendedJsonReader;
import dev.porthole.ejson.TextValues;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonBoolean;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * A {@code $claim} in a scope. It yields only scalars, which no place in a filter reads as an operator or a pattern.
 *
 * @param type null for a string or a whole number
 * @param list whether the claim may hold several values
 * @param everyReading whether untyped text that spells an ObjectId or a UUID also yields that
 */
record Claim(ClaimName name, @Nullable FieldType type, boolean list, boolean everyReading) {
    static final Set<FieldType> TYPES =
            EnumSet.complementOf(EnumSet.of(FieldType.TIMESTAMP, FieldType.BINARY, FieldType.OBJECT, FieldType.ARRAY));

    private static final int MAX_VALUES = 10_000;
    private static final Location CALLER = Location.of("caller");

    /** The caller's values, of which a claim that is no list has at least one. */
    List<BsonValue> values(Map<String, ?> claims) {
        Object claimed = name.in(claims);
        Collection<?> items = list && claimed instanceof Collection<?> many ? many : Collections.singleton(claimed);
        if (items.size() > MAX_VALUES) {
            throw refusal();
        }
        List<BsonValue> values = new ArrayList<>(items.size());
        for (Object item : items) {
            BsonValue value = literal(item);
            if (value == null) {
                throw refusal();
            }
            values.add(value);
            if (everyReading && type == null && value instanceof BsonString text) {
                BsonValue id = TextValues.objectId(text.getValue());
                BsonValue other = id == null ? TextValues.uuid(text.getValue()) : id;
                if (other != null) {
                    values.add(other);
                }
            }
        }
        return values;
    }

    /** Names neither the claim nor the field, since both are part of the scope. */
    private static Refusal refusal() {
        return new Refusal(
                CALLER,
                "Your identity lacks a claim that this collection needs, or the claim has the wrong type."
                        + " No change to the query will help: ask the operator to check your credentials.");
    }

    private @Nullable BsonValue literal(@Nullable Object item) {
        BsonValue value = scalar(item);
        if (value instanceof BsonString text) {
            return text.getValue().isBlank() ? null : type == null ? text : fromText(text.getValue(), type);
        }
        return value != null && fits(value) ? value : null;
    }

    private static @Nullable BsonValue scalar(@Nullable Object item) {
        boolean identifier = item instanceof Map<?, ?> map && (map.containsKey("$oid") || map.containsKey("$uuid"));
        if (!(identifier || item instanceof String || item instanceof Number || item instanceof Boolean)) {
            return null;
        }
        try {
            return ExtendedJsonReader.toBson(item, CALLER);
        } catch (Refusal malformed) {
            return null;
        }
    }

    private boolean fits(BsonValue value) {
        return switch (value.getBsonType()) {
            case INT32, INT64 -> type == null || type == FieldType.INT || type == FieldType.LONG || isFractional(type);
            case DOUBLE, DECIMAL128 -> isFractional(type);
            case BOOLEAN -> type == FieldType.BOOL;
            case OBJECT_ID -> type == null || type == FieldType.OBJECT_ID;
            case BINARY -> type == null || type == FieldType.UUID;
            default -> false;
        };
    }

    private static boolean isFractional(@Nullable FieldType type) {
        return type == FieldType.NUMBER || type == FieldType.DOUBLE || type == FieldType.DECIMAL;
    }

    /** Many identity providers send every claim as text. */
    static @Nullable BsonValue fromText(String text, FieldType type) {
        return switch (type) {
            case STRING -> new BsonString(text);
            case OBJECT_ID -> TextValues.objectId(text);
            case UUID -> TextValues.uuid(text);
            case DATE -> TextValues.date(text);
            case DECIMAL -> TextValues.decimal(text);
            case BOOL -> text.equals("true") || text.equals("false") ? BsonBoolean.valueOf(text.equals("true")) : null;
            case INT, LONG, NUMBER, DOUBLE -> wholeNumber(text);
            case TIMESTAMP, BINARY, OBJECT, ARRAY -> null;
        };
    }

    /** One spelling only, so that tenant "007" never becomes tenant 7. */
    private static @Nullable BsonValue wholeNumber(String text) {
        try {
            long value = Long.parseLong(text);
            return Long.toString(value).equals(text) ? new BsonInt64(value) : null;
        } catch (NumberFormatException e) {
            return null;
        }
    }
}

package dev.porthole.scope;

import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.ejson.ExtendedJsonReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * A {@code $claim} in a scope. It yields only scalars, which no place in a filter reads as an operator or a pattern.
 *
 * @param type null for a string or a whole number
 * @param list whether the claim may hold several values
 * @param collated whether its text is meant to match whatever the collation holds equal to it
 */
record Claim(ClaimName name, @Nullable FieldType type, boolean list, boolean collated) {
    static final String KEY = "$claim";

    private static final Set<FieldType> TYPES =
            EnumSet.complementOf(EnumSet.of(FieldType.TIMESTAMP, FieldType.BINARY, FieldType.OBJECT, FieldType.ARRAY));

    private static final int MAX_VALUES = 10_000;
    private static final Location CALLER = Location.of("caller");

    static boolean isClaim(BsonValue value) {
        return value instanceof BsonDocument document && document.containsKey(KEY);
    }

    /** @param declared the type of the field that it is compared with */
    static Claim read(BsonDocument written, @Nullable FieldType declared, boolean list, Location at) {
        for (String key : written.keySet()) {
            if (!key.equals(KEY) && !key.equals("as") && !key.equals("collated")) {
                throw new Refusal(at.key(key), "Only \"as\" and \"collated\" can stand beside " + KEY + ".");
            }
        }
        if (!(written.get(KEY) instanceof BsonString name) || name.getValue().isBlank()) {
            throw new Refusal(at.key(KEY), "Expected the name of a claim, as in {\"$claim\": \"org\"}.");
        }
        if (!(written.get("collated", BsonBoolean.FALSE) instanceof BsonBoolean collated)) {
            throw new Refusal(at.key("collated"), "Expected true or false beside " + KEY + ".");
        }
        FieldType type = declared == FieldType.ARRAY ? null : declared;
        if (written.containsKey("as")) {
            FieldType own =
                    FieldType.named(written.get("as") instanceof BsonString as ? as.getValue() : "", at.key("as"));
            if (type != null && Kind.of(own) != Kind.of(type)) {
                throw Literals.contradiction(type, at.key("as"));
            }
            type = own;
        }
        if (type != null && !TYPES.contains(type)) {
            throw new Refusal(at, "A claim cannot be of type " + type.label() + ".");
        }
        return new Claim(new ClaimName(name.getValue()), type, list, collated.getValue());
    }

    /** Gives back a value that holds no claim, and refuses any other. */
    static BsonValue without(BsonValue value, Location at) {
        if (isClaim(value)) {
            throw misplaced(at);
        } else if (value instanceof BsonDocument document) {
            document.forEach((key, member) -> without(member, at.key(key)));
        } else if (value instanceof BsonArray elements) {
            for (int i = 0; i < elements.size(); i++) {
                without(elements.get(i), at.index(i));
            }
        }
        return value;
    }

    static Refusal misplaced(Location at) {
        return new Refusal(
                at,
                "A claim can only be the value that a field is compared with, as in"
                        + " {\"tenant\": {\"$claim\": \"org\"}} or {\"team\": {\"$in\": {\"$claim\": \"teams\"}}}.");
    }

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
            values.add(type == null ? value : Spellings.storedAs(type, value));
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
            return text.getValue().isBlank() ? null : type == null ? text : Spellings.fromText(text.getValue(), type);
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
}

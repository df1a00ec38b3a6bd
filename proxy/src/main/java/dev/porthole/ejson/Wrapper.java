package dev.porthole.ejson;

import static dev.porthole.ejson.ExtendedJsonReader.toBson;
import static dev.porthole.ejson.ExtendedJsonReader.wellFormed;
import static dev.porthole.ejson.ExtendedJsonReader.withoutNul;

import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonBinary;
import org.bson.BsonDateTime;
import org.bson.BsonDbPointer;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonJavaScript;
import org.bson.BsonJavaScriptWithScope;
import org.bson.BsonMaxKey;
import org.bson.BsonMinKey;
import org.bson.BsonObjectId;
import org.bson.BsonRegularExpression;
import org.bson.BsonSymbol;
import org.bson.BsonTimestamp;
import org.bson.BsonUndefined;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.jspecify.annotations.Nullable;

/** The objects of Extended JSON that stand for one BSON value, each with an example of its right spelling. */
enum Wrapper {
    OBJECT_ID("$oid", "\"65f1c0de9b1e8a3d4c5b6a79\""),
    DATE("$date", "\"2026-03-01T09:30:00Z\""),
    UUID("$uuid", "\"3b241101-e2bb-4255-8caf-4136c566a962\""),
    INT("$numberInt", "\"42\""),
    LONG("$numberLong", "\"9007199254740993\""),
    DOUBLE("$numberDouble", "\"1.5\""),
    DECIMAL("$numberDecimal", "\"19.99\""),
    BINARY("$binary", "{\"base64\": \"AQID\", \"subType\": \"00\"}"),
    TIMESTAMP("$timestamp", "{\"t\": 1772357400, \"i\": 1}"),
    REGEX("$regularExpression", "{\"pattern\": \"^abc\", \"options\": \"i\"}"),
    SYMBOL("$symbol", "\"text\""),
    CODE("$code", "\"text\""),
    DB_POINTER("$dbPointer", "{\"$ref\": \"name\", \"$id\": {\"$oid\": \"65f1c0de9b1e8a3d4c5b6a79\"}}"),
    MIN_KEY("$minKey", "1"),
    MAX_KEY("$maxKey", "1"),
    UNDEFINED("$undefined", "true");

    private static final int MAX_NUMERAL_LENGTH = 2000;
    private static final long MAX_UNSIGNED_INT = 0xFFFF_FFFFL;
    private static final Map<String, Wrapper> BY_KEY = byKey();

    private final String key;
    private final String example;

    Wrapper(String key, String example) {
        this.key = key;
        this.example = example;
    }

    /** Also knows the shell's names, which models write as keys, so as to refuse them with the right spelling. */
    static @Nullable Wrapper named(String key) {
        return BY_KEY.get(key);
    }

    private static Map<String, Wrapper> byKey() {
        Map<String, Wrapper> wrappers = new HashMap<>();
        for (Wrapper wrapper : values()) {
            wrappers.put(wrapper.key, wrapper);
            wrappers.put("$" + Character.toUpperCase(wrapper.key.charAt(1)) + wrapper.key.substring(2), wrapper);
        }
        for (String name : List.of("$ObjectId", "$objectId", "$objectid", "$ObjectID")) {
            wrappers.put(name, OBJECT_ID);
        }
        wrappers.putAll(Map.of("$ISODate", DATE, "$isoDate", DATE, "$UUID", UUID, "$decimal", DECIMAL, "$long", LONG));
        return wrappers;
    }

    BsonValue read(String written, Map<?, ?> members, Location at) {
        if (!written.equals(key)) {
            throw refusal(written + " is not Extended JSON.", at);
        }
        Object companion = this == CODE ? members.get("$scope") : this == BINARY ? members.get("$type") : null;
        if (members.size() > (companion == null ? 1 : 2)) {
            throw refusal(key + " must be the only key of its object.", at);
        }
        BsonValue value = convert(members.get(key), companion, at);
        if (value == null) {
            String shown = members.get(key) instanceof String text ? " " + Names.quote(text) : "";
            throw refusal("The value" + shown + " of " + key + " is malformed or out of range.", at);
        }
        return value;
    }

    private Refusal refusal(String cause, Location at) {
        return new Refusal(at, cause + " Write it like {\"" + key + "\": " + example + "}.");
    }

    private @Nullable BsonValue convert(@Nullable Object body, @Nullable Object companion, Location at) {
        return switch (this) {
            case OBJECT_ID -> body instanceof String text ? TextValues.objectId(text) : null;
            case UUID -> body instanceof String text ? TextValues.uuid(text) : null;
            case DATE -> date(body);
            case INT -> {
                Long value = whole(body, Integer.MIN_VALUE, Integer.MAX_VALUE);
                yield value == null ? null : new BsonInt32(value.intValue());
            }
            case LONG -> {
                Long value = whole(body, Long.MIN_VALUE, Long.MAX_VALUE);
                yield value == null ? null : new BsonInt64(value);
            }
            case DOUBLE -> floating(numeral(body));
            case DECIMAL -> {
                Decimal128 value = Numbers.decimal(numeral(body));
                yield value == null ? null : new BsonDecimal128(value);
            }
            case BINARY ->
                companion != null
                        ? binary(body, companion)
                        : binary(member(body, "base64", "subType"), member(body, "subType", "base64"));
            case TIMESTAMP -> timestamp(member(body, "t", "i"), member(body, "i", "t"));
            case REGEX -> regex(body, at);
            case SYMBOL -> body instanceof String text ? new BsonSymbol(wellFormed(text, at)) : null;
            case CODE -> body instanceof String text ? code(wellFormed(text, at), companion, at) : null;
            case DB_POINTER ->
                member(body, "$ref", "$id") instanceof String name
                                && toBson(member(body, "$id", "$ref"), at) instanceof BsonObjectId id
                        ? new BsonDbPointer(wellFormed(name, at), id.getValue())
                        : null;
            case MIN_KEY -> body instanceof Number one && one.doubleValue() == 1 ? new BsonMinKey() : null;
            case MAX_KEY -> body instanceof Number one && one.doubleValue() == 1 ? new BsonMaxKey() : null;
            case UNDEFINED -> body instanceof Boolean truth && truth ? new BsonUndefined() : null;
        };
    }

    /** A member of an object that has no key but these two. */
    private static @Nullable Object member(@Nullable Object body, String wanted, String other) {
        return body instanceof Map<?, ?> members && members.keySet().equals(Set.of(wanted, other))
                ? members.get(wanted)
                : null;
    }

    /** A number or its text, as text; empty for anything else. */
    private static String numeral(@Nullable Object body) {
        String text = body instanceof String || body instanceof Number ? body.toString() : "";
        return text.length() > MAX_NUMERAL_LENGTH ? "" : text;
    }

    private static @Nullable Long whole(@Nullable Object body, long least, long most) {
        try {
            long value = new BigDecimal(numeral(body)).longValueExact();
            return value < least || value > most ? null : value;
        } catch (NumberFormatException | ArithmeticException e) {
            return null;
        }
    }

    private static @Nullable BsonValue floating(String text) {
        if (text.equals("NaN") || text.equals("Infinity") || text.equals("-Infinity")) {
            return new BsonDouble(Double.parseDouble(text));
        }
        try {
            // BigDecimal refuses what only Java reads as a double, such as "1f" and "0x1p3".
            boolean zero = new BigDecimal(text).signum() == 0;
            double value = Double.parseDouble(text);
            return Double.isFinite(value) && zero == (value == 0) ? new BsonDouble(value) : null;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    private static @Nullable BsonValue date(@Nullable Object body) {
        if (body instanceof String text) {
            return TextValues.date(text.strip());
        }
        Object number = body instanceof Map<?, ?> members && members.size() == 1 ? members.get(LONG.key) : body;
        Long millis = whole(number, Long.MIN_VALUE, Long.MAX_VALUE);
        return millis == null ? null : new BsonDateTime(millis);
    }

    private static @Nullable BsonValue binary(@Nullable Object base64, @Nullable Object subtype) {
        if (!(base64 instanceof String data && subtype instanceof String hex) || hex.isEmpty() || hex.length() > 2) {
            return null;
        }
        try {
            return new BsonBinary(
                    (byte) HexFormat.fromHexDigits(hex), Base64.getDecoder().decode(data));
        } catch (IllegalArgumentException e) {
            return null;
        }
    }

    private static @Nullable BsonValue timestamp(@Nullable Object t, @Nullable Object i) {
        Long seconds = whole(t, 0, MAX_UNSIGNED_INT);
        Long increment = whole(i, 0, MAX_UNSIGNED_INT);
        return seconds == null || increment == null ? null : new BsonTimestamp(seconds << 32 | increment);
    }

    private static @Nullable BsonValue regex(@Nullable Object body, Location at) {
        if (!(body instanceof Map<?, ?> members && members.get("pattern") instanceof String pattern)) {
            return null;
        }
        Object options = members.size() == 1 ? "" : member(body, "options", "pattern");
        return options instanceof String flags
                ? new BsonRegularExpression(
                        withoutNul(pattern, "A pattern", at), withoutNul(flags, "The options of a pattern", at))
                : null;
    }

    private static @Nullable BsonValue code(String text, @Nullable Object scope, Location at) {
        if (scope == null) {
            return new BsonJavaScript(text);
        }
        return toBson(scope, at.key("$scope")) instanceof BsonDocument variables
                ? new BsonJavaScriptWithScope(text, variables)
                : null;
    }
}

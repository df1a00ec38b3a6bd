package dev.porthole.ejson;

import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.jspecify.annotations.Nullable;

/** Turns a plain JSON tree, in canonical or relaxed Extended JSON, into BSON. Query operators stay documents. */
public final class ExtendedJsonReader {
    private ExtendedJsonReader() {}

    /** Throws {@link Refusal} for a value that BSON cannot hold, and for a malformed wrapper. */
    public static BsonValue toBson(@Nullable Object tree, Location at) {
        if (tree == null) {
            return BsonNull.VALUE;
        }
        if (tree instanceof String text) {
            return new BsonString(wellFormed(text, at));
        }
        if (tree instanceof Number number) {
            return number(number, at);
        }
        if (tree instanceof Boolean truth) {
            return BsonBoolean.valueOf(truth);
        }
        if (tree instanceof Map<?, ?> members) {
            return object(members, at);
        }
        if (tree instanceof List<?> elements) {
            BsonArray array = new BsonArray(elements.size());
            for (Object element : elements) {
                array.add(toBson(element, at.index(array.size())));
            }
            return array;
        }
        throw new Refusal(at, "This is not a JSON value.");
    }

    private static BsonValue object(Map<?, ?> members, Location at) {
        BsonDocument document = new BsonDocument();
        for (Map.Entry<?, ?> member : members.entrySet()) {
            String key = String.valueOf(member.getKey());
            Wrapper wrapper = key.startsWith("$") ? Wrapper.named(key) : null;
            if (wrapper != null) {
                return wrapper.read(key, members, at);
            }
            document.put(withoutNul(key, "A key", at), toBson(member.getValue(), at.key(key)));
        }
        return document;
    }

    private static BsonValue number(Number number, Location at) {
        if (number instanceof Integer small) {
            return new BsonInt32(small);
        }
        if (number instanceof Long large) {
            return new BsonInt64(large);
        }
        Number narrowed = number instanceof Double || number instanceof Float
                ? number
                : Numbers.narrow(new BigDecimal(number.toString()));
        if (narrowed == null || !Double.isFinite(narrowed.doubleValue())) {
            throw new Refusal(at, "This number is out of range. Write it as {\"$numberDecimal\": \"1E+400\"}.");
        }
        return narrowed instanceof BigDecimal exact
                ? new BsonDecimal128(new Decimal128(exact))
                : new BsonDouble(narrowed.doubleValue());
    }

    /** BSON ends keys and patterns at a NUL, so what follows one would be read as something else. */
    static String withoutNul(String text, String what, Location at) {
        if (text.indexOf(0) >= 0) {
            throw new Refusal(at, what + " cannot hold the NUL character (\\u0000).");
        }
        return wellFormed(text, at);
    }

    static String wellFormed(String text, Location at) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
                    throw new Refusal(at, "This text holds half of a surrogate pair. Write the whole character.");
                }
                i++;
            }
        }
        return text;
    }
}

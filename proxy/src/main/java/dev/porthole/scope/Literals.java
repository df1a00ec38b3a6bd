package dev.porthole.scope;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Holds a scope's own values to {@code fieldTypes}: under {@code $ne}, one of another type would hide nothing. */
final class Literals {
    private Literals() {}

    /**
     * The value in the declared type. Throws a Refusal if it has none.
     *
     * @param isBound whether it bounds a range
     */
    static BsonValue fitted(BsonValue value, @Nullable FieldType type, boolean isBound, Location at) {
        Kind wanted = Kind.of(type);
        if (type == null || wanted == null) {
            return value;
        }
        Kind kind = value.isRegularExpression() ? Kind.TEXT : Kind.of(value);
        // Empty text stands for "no value" in a field of any type, as null does.
        if (kind == null || kind == wanted || (!isBound && value.equals(Bson.text("")))) {
            return Spellings.storedAs(type, value);
        }
        BsonValue converted = null;
        if (value instanceof BsonString text) {
            converted = fromText(text.getValue(), type);
        } else if (!isBound) {
            converted = Spellings.all(value).stream()
                    .filter(spelling -> Kind.of(spelling) == wanted)
                    .findFirst()
                    .orElse(null);
        }
        if (converted == null) {
            throw contradiction(type, at);
        }
        return converted;
    }

    static Refusal contradiction(FieldType type, Location at) {
        return new Refusal(
                at,
                "fieldTypes gives this field the type " + type.label() + ", and this does not fit it, so the test would"
                        + " hide nothing, or everything."
                        + (type == FieldType.DATE ? " Write a date as \"2026-03-01\"." : " Correct one of the two."));
    }

    private static @Nullable BsonValue fromText(String text, FieldType type) {
        BsonValue value = Spellings.fromText(text, type);
        return value == null && (type == FieldType.DOUBLE || type == FieldType.NUMBER)
                ? Spellings.fraction(text)
                : value;
    }
}

package dev.porthole.promise;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDateTime;
import org.bson.BsonInt32;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The masks as the manual describes them, in plain Java. */
enum MaskModel {
    LAST_FOUR("'lastFour'", Kind.TEXT, List.of("card", "mixed", "address.city", "items.sku", "region", "tags")),
    EMAIL_DOMAIN("'emailDomain'", Kind.TEXT, List.of("email", "mixed")),
    YEAR("'year'", Kind.INT, List.of("born", "mixed")),
    CONSTANT("{constant: '$note'}", Kind.TEXT, List.of("n", "word", "items.qty", "address.geo", "level"));

    final String spelling;
    final Kind result;
    final List<String> suits;

    MaskModel(String spelling, Kind result, List<String> suits) {
        this.spelling = spelling;
        this.result = result;
        this.suits = suits;
    }

    Kind kindOf(Field field) {
        return field.kind() == Kind.ANY ? Kind.ANY : field.kind().isArray() ? result.array() : result;
    }

    BsonValue apply(BsonValue stored) {
        return stored.isArray()
                ? new BsonArray(stored.asArray().stream().map(this::applyToOne).toList())
                : applyToOne(stored);
    }

    private BsonValue applyToOne(BsonValue stored) {
        if (stored.isNull()) {
            return stored;
        }
        // No other generated number is longer than four characters.
        String text = stored.isString()
                ? stored.asString().getValue()
                : stored.isInt64() ? String.valueOf(stored.asInt64().getValue()) : "";
        return switch (this) {
            case LAST_FOUR ->
                new BsonString(
                        text.codePointCount(0, text.length()) >= 8
                                ? "****" + text.substring(text.offsetByCodePoints(text.length(), -4))
                                : "****");
            case EMAIL_DOMAIN ->
                Stream.of(text.split("[@>, ]"))
                        .filter(word -> word.contains(".") && text.contains("@" + word))
                        .findFirst()
                        .<BsonValue>map(BsonString::new)
                        .orElse(BsonNull.VALUE);
            case YEAR ->
                stored.isDateTime()
                        ? new BsonInt32(Instant.ofEpochMilli(stored.asDateTime().getValue())
                                .atZone(ZoneOffset.UTC)
                                .getYear())
                        : BsonNull.VALUE;
            case CONSTANT -> new BsonString("$note");
        };
    }

    /** Another stored value with the same masked form, where one is found. */
    BsonValue disguise(BsonValue stored, Dice dice) {
        BsonValue other = stored.isDateTime()
                ? new BsonDateTime(stored.asDateTime().getValue() + dice.below(100) * 86_400_000L)
                : new BsonString(Canonical.SECRET + "-" + dice.below(100)
                        + (stored.isString() ? stored.asString().getValue() : ""));
        return apply(other).equals(apply(stored)) ? other : stored;
    }
}

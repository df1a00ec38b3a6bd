package dev.porthole.query.check;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.query.QueryLimits;
import java.util.Locale;
import java.util.function.BiConsumer;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonValue;

/** Checks the keys of a sort, and gives them with directions of 1 and -1. */
final class SortKeys {
    private static final String EXAMPLE = "{\"placedAt\": -1}";
    private static final BsonInt32 DOWN = new BsonInt32(-1);

    private SortKeys() {}

    static BsonDocument check(BsonValue sort, Location at, BiConsumer<String, Location> fieldCheck) {
        BsonDocument written = Operands.document(sort, at, EXAMPLE);
        if (written.isEmpty() || written.size() > QueryLimits.MAX_SORT_KEYS) {
            throw new Refusal(
                    at, "A sort takes 1 to " + QueryLimits.MAX_SORT_KEYS + " fields, such as " + EXAMPLE + ".");
        }
        BsonDocument keys = new BsonDocument();
        written.forEach((path, direction) -> {
            fieldCheck.accept(Operands.path(path, at.key(path)), at.key(path));
            keys.put(path, direction(direction, at.key(path)));
        });
        return keys;
    }

    static BsonInt32 direction(BsonValue value, Location at) {
        String word = value.isNumber()
                ? Double.toString(value.asNumber().doubleValue())
                : value.isString() ? value.asString().getValue().strip().toLowerCase(Locale.ROOT) : "";
        return switch (word) {
            case "1", "1.0", "asc", "ascending" -> Bson.ONE;
            case "-1", "-1.0", "desc", "descending" -> DOWN;
            default ->
                throw new Refusal(
                        at, "A sort direction is 1 or \"asc\", or -1 or \"desc\", not " + Operands.shown(value) + ".");
        };
    }
}

package dev.porthole.query.check;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Under {@code $elemMatch}, MongoDB takes whatever follows {@code $id}, {@code $ref} or {@code $db} as a plain value. */
final class DbRefCondition {
    private static final Set<String> MEMBERSHIP = Set.of("$eq", "$ne", "$in", "$nin");

    private DbRefCondition() {}

    /** Writes a checked condition on one of those fields without its operator. */
    static BsonDocument withPlainValues(BsonDocument condition, String key, String prefix, Location at) {
        BsonDocument operators = condition.get(key) instanceof BsonDocument written ? written : new BsonDocument();
        String name = operators.size() == 1 && condition.size() == 1 ? operators.getFirstKey() : "";
        BsonValue operand = operators.get(name, operators);
        List<BsonValue> values = name.endsWith("in") && operand instanceof BsonArray list ? list : List.of(operand);
        if (!MEMBERSHIP.contains(name) || values.stream().anyMatch(BsonValue::isRegularExpression)) {
            throw new Refusal(
                    at,
                    "Under $elemMatch, " + key + " can only be compared with values. For any other test, write the"
                            + " path " + Names.quote(prefix + key) + ".");
        }
        BsonDocument any = values.isEmpty()
                ? Bson.call("$nor", new BsonDocument())
                : Bson.any(values.stream().map(value -> doc(key, value)).toList());
        return name.startsWith("$n") ? Bson.call("$nor", any) : any;
    }
}

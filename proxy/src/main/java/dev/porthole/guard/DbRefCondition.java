package dev.porthole.guard;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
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

    private static final int WIRE_VERSION_7_0 = 21;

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

    /**
     * Before 7.0, MongoDB misreads such a condition once it has written it out again, as it does to move or merge a filter,
     * to resolve a view and to ask a shard. It then matches nothing, without a word.
     */
    static void requireKeptAsWritten(BsonArray stages, List<Read> reads, Circumstances circumstances) {
        Deployment deployment = circumstances.deployment();
        if (deployment.wireVersion() >= WIRE_VERSION_7_0 || !holdsOne(stages, false)) {
            return;
        }
        boolean filtersLater = stages.stream()
                .skip(1)
                .anyMatch(stage -> Bson.hasKey(stage, "$match") || Bson.hasKey(stage, "$redact"));
        if (!filtersLater && reads.size() == 1 && !deployment.sharded() && circumstances.of(reads.get(0)).idIsUnique) {
            return;
        }
        boolean isInAScope = reads.stream().anyMatch(read -> holdsOne(read.scoped.scope(), false));
        throw new Refusal(
                reads.get(0).at,
                isInAScope
                        ? "This version of MongoDB cannot apply the policy to this query. Tell the operator."
                        : "Before MongoDB 7.0, $id, $ref and $db under $elemMatch work only in a plain filter on one collection. Write a path, such as \"links.$id\".");
    }

    private static boolean holdsOne(BsonValue part, boolean inElementMatch) {
        if (part instanceof BsonDocument document) {
            return document.entrySet().stream()
                    .anyMatch(entry -> (inElementMatch && Bson.DB_REF.contains(entry.getKey()))
                            || holdsOne(
                                    entry.getValue(),
                                    entry.getKey().equals("$elemMatch")
                                            || (inElementMatch && Bson.LOGICAL.contains(entry.getKey()))));
        }
        return part instanceof BsonArray items && items.stream().anyMatch(item -> holdsOne(item, inElementMatch));
    }
}

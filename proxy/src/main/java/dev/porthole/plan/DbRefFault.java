package dev.porthole.plan;

import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import dev.porthole.command.Refusal;
import dev.porthole.query.CollectionRead;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * Before 7.0, MongoDB misreads a condition on a DBRef's field under {@code $elemMatch} once it has written it out again, as
 * it does to move or merge a filter, to resolve a view and to ask a shard. It then matches nothing, without a word.
 */
final class DbRefFault {
    private static final int WIRE_VERSION_7_0 = 21;

    private DbRefFault() {}

    static void requireKeptAsWritten(BsonArray stages, List<CollectionRead> reads, ServerFacts server) {
        Deployment deployment = server.deployment();
        if (deployment.wireVersion() >= WIRE_VERSION_7_0 || !holdsOne(stages, false)) {
            return;
        }
        boolean filtersLater = stages.stream()
                .skip(1)
                .anyMatch(stage -> Bson.hasKey(stage, "$match") || Bson.hasKey(stage, "$redact"));
        if (!filtersLater
                && reads.size() == 1
                && !deployment.sharded()
                && server.of(reads.get(0)).isCollection()) {
            return;
        }
        boolean isInAScope = reads.stream().anyMatch(read -> holdsOne(read.caller.scope(), false));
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

package dev.porthole.catalog;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.ejson.ExtendedJsonWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Reads the reply to an {@code explain}. */
public final class ExplainedPlans {
    private ExplainedPlans() {}

    /**
     * The collation that the plan runs under: empty for the simple one, and null if this is no plan. Only the places that
     * the server fills are read, since a view's own stages may hold any key.
     */
    public static @Nullable BsonDocument collation(BsonDocument explained) {
        BsonDocument none = new BsonDocument();
        if (explained.getDocument("command", none).isDocument("collation")) {
            return CollectionFacts.collationOf(explained.getDocument("command"));
        } else if (explained.get("queryPlanner") instanceof BsonDocument planner) {
            BsonArray shards = planner.getDocument("winningPlan", none).getArray("shards", new BsonArray());
            return CollectionFacts.collationOf(
                    shards.isEmpty() ? planner : shards.get(0).asDocument());
        } else if (explained.get("shards") instanceof BsonDocument shards && !shards.isEmpty()) {
            return collation(shards.getDocument(shards.getFirstKey()));
        }
        BsonArray stages = explained.getArray("stages", new BsonArray());
        return stages.isEmpty() ? null : collation(stages.get(0).asDocument().getDocument("$cursor", none));
    }

    /** Whether a plan from {@code mongos} reads an unsharded collection, which has no orphans and repeats no {@code _id}. */
    public static boolean readsOneShard(BsonDocument explained) {
        // A sharded collection on one shard may move a chunk at any moment.
        if (ExtendedJsonWriter.toJson(explained).contains("SHARDING_FILTER")) {
            return false;
        }
        BsonDocument none = new BsonDocument();
        BsonDocument winner = explained.getDocument("queryPlanner", none).getDocument("winningPlan", none);
        if (winner.get("shards") instanceof BsonArray shards) {
            return shards.size() == 1;
        } else if (explained.get("shards") instanceof BsonDocument shards) {
            return shards.size() == 1;
        }
        // Before 8.0, a pipeline on an unsharded collection is passed on whole, and its shard's own plan comes back.
        return !winner.isEmpty() || explained.isArray("stages");
    }

    /** Whether the plan may unpack a time series. How it says so differs between versions and engines. */
    public static boolean mayReadSeries(BsonDocument explained) {
        String plan = ExtendedJsonWriter.toJson(explained);
        return plan.contains("system.buckets.")
                || plan.contains("$_internalUnpackBucket")
                || plan.contains("UNPACK_TS_BUCKET");
    }

    /** The time field that the options of a time series name, or the plan of one, wherever they do. */
    public static @Nullable String timeField(BsonValue part) {
        if (part instanceof BsonDocument options && options.get("timeField") instanceof BsonString name) {
            return name.getValue();
        }
        Collection<BsonValue> parts = part instanceof BsonDocument document
                ? document.values()
                : part instanceof BsonArray items ? items : List.of();
        return parts.stream()
                .map(ExplainedPlans::timeField)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** The indexes that the candidate plans scan, in the form of {@code listIndexes}. */
    public static List<BsonDocument> indexes(BsonDocument explained) {
        Map<BsonValue, BsonDocument> byName = new HashMap<>();
        forEachScan(explained, scan -> byName.put(scan.get("indexName", scan), indexOf(scan)));
        return List.copyOf(byName.values());
    }

    private static BsonDocument indexOf(BsonDocument scan) {
        // A wildcard is shown as $_path, then the path that it serves in this plan, which the bounds of $_path name.
        String served = scan.getDocument("indexBounds", new BsonDocument()).getArray("$_path", new BsonArray()).stream()
                .map(bound -> bound.asString().getValue())
                .collect(Collectors.joining());
        BsonDocument keys = new BsonDocument();
        scan.getDocument("keyPattern").forEach((path, direction) -> {
            if (!keys.containsKey("$**") || !served.contains('"' + path + '"')) {
                keys.put(path.equals("$_path") ? "$**" : path, direction);
            }
        });
        BsonDocument index = doc("key", keys).append("name", scan.get("indexName", Bson.ZERO));
        boolean isWhole =
                BsonBoolean.FALSE.equals(scan.get("isSparse")) && BsonBoolean.FALSE.equals(scan.get("isPartial"));
        return index.append("sparse", BsonBoolean.valueOf(!isWhole))
                .append("collation", CollectionFacts.collationOf(scan));
    }

    /** The keys of the one index that the winning plan scans: {@code $natural} for none, and empty for several. */
    public static BsonDocument winningScan(List<BsonDocument> reply) {
        BsonDocument none = new BsonDocument();
        BsonDocument explained = reply.isEmpty() ? none : reply.getFirst();
        BsonDocument winner = explained.getDocument("queryPlanner", none).getDocument("winningPlan", none);
        if (winner.get("shards") instanceof BsonArray shards && shards.size() == 1) {
            winner = shards.get(0).asDocument().getDocument("winningPlan", none);
        }
        List<BsonDocument> scanned = new ArrayList<>();
        forEachScan(winner, scan -> scanned.add(scan.getDocument("keyPattern")));
        return scanned.size() == 1
                ? scanned.getFirst()
                : scanned.isEmpty() && !winner.isEmpty() ? doc("$natural", Bson.ONE) : none;
    }

    private static void forEachScan(BsonValue part, Consumer<BsonDocument> action) {
        if (part instanceof BsonArray items) {
            items.forEach(item -> forEachScan(item, action));
        } else if (part instanceof BsonDocument stage && stage.isDocument("keyPattern")) {
            action.accept(stage);
        } else if (part instanceof BsonDocument stage) {
            stage.values().forEach(inner -> forEachScan(inner, action));
        }
    }
}

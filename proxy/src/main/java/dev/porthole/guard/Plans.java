package dev.porthole.guard;

import dev.porthole.command.Bson;
import dev.porthole.ejson.ExtendedJsonWriter;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** Reads the reply to an {@code explain}. */
public final class Plans {
    private Plans() {}

    /** Whether the plan scans an index that holds no arrays. */
    public static boolean scansFlatIndex(BsonDocument explained) {
        return BsonBoolean.FALSE.equals(scanWithoutSort(explained).get("isMultiKey"));
    }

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

    /** Whether the plan may unpack a time series. How it says so differs between versions and engines. */
    public static boolean mayReadSeries(BsonDocument explained) {
        String plan = ExtendedJsonWriter.toJson(explained);
        return plan.contains("system.buckets.")
                || plan.contains("$_internalUnpackBucket")
                || plan.contains("UNPACK_TS_BUCKET");
    }

    /** The keys of the index that gives the plan its order, or none. */
    static BsonDocument indexThatSorts(BsonDocument explained) {
        return scanWithoutSort(explained).getDocument("keyPattern", new BsonDocument());
    }

    private static BsonDocument scanWithoutSort(BsonDocument explained) {
        BsonDocument none = new BsonDocument();
        BsonDocument winner = explained.getDocument("queryPlanner", none).getDocument("winningPlan", none);
        BsonDocument stage = winner.getDocument("queryPlan", winner);
        while (!stage.isEmpty() && !stage.containsKey("keyPattern")) {
            if (Bson.text("SORT").equals(stage.get("stage"))) {
                return none;
            }
            stage = stage.isArray("inputStages")
                    ? stage.getArray("inputStages").get(0).asDocument()
                    : stage.getDocument("inputStage", none);
        }
        return stage;
    }
}

package dev.porthole.guard;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.ejson.ExtendedJsonWriter;
import dev.porthole.guard.CollectionFacts.Ids;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Reads the reply to an {@code explain}. */
public final class Plans {
    private static final Set<String> GROUPS = Set.of("$group", "$sortByCount", "$bucket", "$bucketAuto");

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

    /** What the stages of a view make of the ids beneath it. A plan of anything else tells nothing. */
    public static Ids idsOf(String view, BsonDocument explained) {
        BsonDocument resolved = explained.getDocument("command", new BsonDocument());
        if (!(resolved.get("aggregate") instanceof BsonString beneath)
                || beneath.getValue().equals(view)
                || !(resolved.get("pipeline") instanceof BsonArray stages)) {
            return Ids.MAY_REPEAT;
        }
        Ids ids = Ids.DISTINCT_IN_A_SHARD;
        for (BsonValue stage : stages) {
            if (GROUPS.contains(stage.asDocument().getFirstKey())) {
                ids = Ids.DISTINCT;
            } else if (!keepsIds(stage.asDocument())) {
                ids = Ids.MAY_REPEAT;
            }
        }
        return ids;
    }

    /** Whether a plan from {@code mongos} reads a single shard, in which no {@code _id} repeats. */
    public static boolean readsOneShard(BsonDocument explained) {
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

    private static boolean keepsIds(BsonDocument stage) {
        BsonValue body = stage.get(stage.getFirstKey(), stage);
        return switch (stage.getFirstKey()) {
            case "$match", "$sort", "$limit", "$skip" -> true;
            case "$set", "$addFields" ->
                body.asDocument().entrySet().stream()
                        .allMatch(field -> !isInId(field.getKey())
                                || (field.getKey().equals(Bson.ID)
                                        && field.getValue().equals(Bson.text("$_id"))));
            case "$setWindowFields", "$_internalSetWindowFields" ->
                body.asDocument().getDocument("output").keySet().stream().noneMatch(Plans::isInId);
            case "$project" ->
                body.asDocument().entrySet().stream()
                        .allMatch(field -> !isInId(field.getKey())
                                || (field.getKey().equals(Bson.ID) && isInclusion(field.getValue())));
            case "$unset" ->
                (body instanceof BsonArray paths ? paths : List.of(body))
                        .stream().noneMatch(path -> isInId(path.asString().getValue()));
            case "$lookup" -> !isInId(body.asDocument().getString("as").getValue());
            default -> false;
        };
    }

    private static boolean isInId(String path) {
        return FieldPaths.root(path).equals(Bson.ID);
    }

    private static boolean isInclusion(BsonValue flag) {
        return flag.equals(BsonBoolean.TRUE)
                || flag.equals(Bson.text("$_id"))
                || (flag.isNumber() && flag.asNumber().intValue() == 1);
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

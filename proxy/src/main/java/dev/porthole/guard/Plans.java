package dev.porthole.guard;

import dev.porthole.command.Bson;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Reads the reply to an {@code explain}. */
public final class Plans {
    private Plans() {}

    /** Whether the plan scans an index that holds no arrays. */
    public static boolean scansFlatIndex(BsonDocument explained) {
        return BsonBoolean.FALSE.equals(scanWithoutSort(explained).get("isMultiKey"));
    }

    /** Whether the plan compares text by any collation but the simple one. Where it says so differs between servers. */
    public static boolean isCollated(BsonValue explained) {
        if (explained instanceof BsonArray parts) {
            return parts.stream().anyMatch(Plans::isCollated);
        }
        return explained instanceof BsonDocument part
                && ((part.get("collation") instanceof BsonDocument collation
                                && collation.isString("locale")
                                && !Bson.text("simple").equals(collation.get("locale")))
                        || part.values().stream().anyMatch(Plans::isCollated));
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

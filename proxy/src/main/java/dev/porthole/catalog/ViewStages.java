package dev.porthole.catalog;

import dev.porthole.catalog.CollectionFacts.Ids;
import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.hazard.Harmless;
import dev.porthole.hazard.PartlyVisible;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Judges the stages of a view, which the plan of a read from it shows. */
public final class ViewStages {
    private static final Set<String> GROUPS = Set.of("$group", "$sortByCount", "$bucket", "$bucketAuto");

    private ViewStages() {}

    /** What they make of the ids beneath the view. */
    public static Ids idsOf(String view, BsonDocument explained) {
        BsonArray stages = stagesOf(view, explained);
        if (stages == null) {
            return Ids.ANY;
        }
        Ids ids = Ids.STORED;
        for (BsonValue stage : stages) {
            if (GROUPS.contains(stage.asDocument().getFirstKey())) {
                ids = Ids.GROUPED;
            } else if (!keepsIds(stage.asDocument())) {
                ids = Ids.ANY;
            }
        }
        return ids;
    }

    /** Whether one may fail on a row. It may run before the scope, and its error can quote any field. */
    public static boolean mayThrow(String view, BsonDocument explained) {
        BsonArray stages = stagesOf(view, explained);
        return stages == null || !stages.stream().allMatch(stage -> cannotFail(stage.asDocument()));
    }

    /** Null for the plan of anything else. */
    private static @Nullable BsonArray stagesOf(String view, BsonDocument explained) {
        BsonDocument resolved = explained.getDocument("command", new BsonDocument());
        return resolved.get("aggregate") instanceof BsonString beneath
                        && !beneath.getValue().equals(view)
                        && resolved.get("pipeline") instanceof BsonArray stages
                ? stages
                : null;
    }

    private static boolean cannotFail(BsonDocument stage) {
        BsonValue body = stage.get(stage.getFirstKey(), stage);
        return switch (stage.getFirstKey()) {
            case "$sort" -> body.asDocument().size() == 1;
            case "$limit", "$skip", "$unset", "$unwind", "$_internalUnpackBucket" -> true;
            case "$match" -> !Harmless.mayThrow(body.asDocument());
            case "$project", "$set", "$addFields" ->
                body.asDocument().values().stream()
                        .allMatch(value -> value.isString() || new Harmless(PartlyVisible.NONE).expression(value));
            default -> false;
        };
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
                body.asDocument().getDocument("output").keySet().stream().noneMatch(ViewStages::isInId);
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
}

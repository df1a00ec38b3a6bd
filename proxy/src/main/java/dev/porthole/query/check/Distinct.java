package dev.porthole.query.check;

import static dev.porthole.command.Bson.ID;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Flow;
import dev.porthole.query.Stage.Hazard;
import dev.porthole.query.Stage.Order;
import java.util.List;
import java.util.Map;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * The steps that give what the {@code distinct} command would. That command takes no limit and no projection, and fails
 * past 16 MB.
 */
public final class Distinct {

    private Distinct() {}

    public static void check(PipelineCheck place, String written, Location at) {
        String path = written.startsWith("$") ? written.substring(1) : written;
        ClauseCheck work = place.work();
        boolean isWhole = work.locate(path, at).shape().isWhole();
        if (isWhole && path.indexOf('.') < 0) {
            CollectionRead read = place.context().reads().get(0);
            read.shortcut = new CollectionRead.Shortcut(path, groupedFirst(read, path));
            // The fields of the filter need not be carried along.
            place.stages().add(new Stage.Keep(List.of(path)));
        }
        String name = FieldPaths.root(path);
        BsonString value = text("$" + name);
        String[] segments = path.split("\\.", -1);
        for (int i = 1; i < segments.length; i++) {
            // Each step of the path passes through one array, but not through an array within it.
            BsonValue inArray = Bson.REMOVE;
            BsonInt32 position = FieldPaths.position(segments[i]);
            if (position != null) {
                inArray = Bson.call("$arrayElemAt", value, position);
            } else {
                add(place, doc("$unwind", value));
            }
            BsonValue next = Bson.cond(Bson.isArray(value), inArray, text("$" + name + "." + segments[i]));
            add(place, doc("$replaceWith", doc(name, next)));
        }
        // A stored null is a value, and a missing field or an empty array is none.
        add(place, doc("$unwind", doc("path", value).append("preserveNullAndEmptyArrays", BsonBoolean.TRUE)));
        Stage.Condition present = new Stage.Condition(
                doc(name, doc("$exists", BsonBoolean.TRUE)), isWhole ? Hazard.NONE : Hazard.SENSITIVE, false);
        place.stages().add(new Stage.Match(List.of(present)));
        place.stages().add(groupBy(value, false));
        place.stream().replace(Shape.object(Map.of(ID, Shape.ANY)), Stage.Identity.WRAPPED_ID);
    }

    /** An index cannot tell null from missing. So its null is dropped, and a second read looks for one stored null. */
    private static List<Stage> groupedFirst(CollectionRead read, String name) {
        CollectionRead nulls = new CollectionRead(read.caller, read.at);
        nulls.stages.addAll(read.stages);
        nulls.stages.add(new Stage.Match(List.of(
                new Stage.Condition(doc(name, doc("$type", text("null"))), Hazard.NONE, true))));
        nulls.stages.add(groupBy(BsonNull.VALUE, true));
        BsonDocument union = doc("coll", text(read.view().namespace().collection()));
        return List.of(
                groupBy(text("$" + name), true),
                new Stage.Plain(doc("$unwind", text("$_id")), Flow.EACH, Hazard.NONE),
                new Stage.Join("$unionWith", union, nulls, Hazard.NONE),
                groupBy(text("$_id"), false));
    }

    private static Stage groupBy(BsonValue key, boolean direct) {
        return new Stage.Group(
                doc("$group", doc(ID, key)), Hazard.NONE, Order.ANY, direct, Stage.Identity.WRAPPED_ID, List.of());
    }

    private static void add(PipelineCheck place, BsonDocument stage) {
        place.stages()
                .add(new Stage.Plain(stage, Flow.EACH, stage.containsKey("$unwind") ? Hazard.NONE : Hazard.SENSITIVE));
    }
}

package dev.porthole.guard;

import static dev.porthole.command.Bson.ID;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.guard.Step.Flow;
import dev.porthole.guard.Step.Hazard;
import dev.porthole.guard.Step.Order;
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
final class Distinct {

    private Distinct() {}

    static void check(Place place, String written, Location at) {
        String path = written.startsWith("$") ? written.substring(1) : written;
        Work work = place.work();
        boolean isWhole = work.locate(path, at).shape().isWhole();
        if (isWhole && path.indexOf('.') < 0) {
            Read read = place.context().reads().get(0);
            read.shortcut = new Read.Shortcut(path, groupedFirst(read, path));
            // The fields of the filter need not be carried along.
            place.steps().add(new Step.Keep(List.of(path)));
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
        Step.Condition present = new Step.Condition(doc(name, doc("$exists", BsonBoolean.TRUE)), Hazard.NONE, false);
        place.steps().add(new Step.Match(List.of(present)));
        place.steps().add(groupBy(value, false));
        place.stream().replace(Shape.object(Map.of(ID, Shape.ANY)), Stream.Identity.WRAPPED_ID);
    }

    /** An index cannot tell null from missing. So its null is dropped, and a second read looks for one stored null. */
    private static List<Step> groupedFirst(Read read, String name) {
        Read nulls = new Read(read.scoped, read.at);
        nulls.steps.addAll(read.steps);
        nulls.steps.add(new Step.Match(List.of(
                new Step.Condition(doc(name, doc("$type", text("null"))), Hazard.NONE, true))));
        nulls.steps.add(groupBy(BsonNull.VALUE, true));
        BsonDocument union = doc("coll", text(read.source().namespace().collection()));
        return List.of(
                groupBy(text("$" + name), true),
                new Step.Plain(doc("$unwind", text("$_id")), Flow.EACH, Hazard.NONE),
                new Step.Join("$unionWith", union, nulls, Hazard.NONE),
                groupBy(text("$_id"), false));
    }

    private static Step groupBy(BsonValue key, boolean direct) {
        return new Step.Group(
                doc("$group", doc(ID, key)), Hazard.NONE, Order.ANY, direct, Stream.Identity.WRAPPED_ID, List.of());
    }

    private static void add(Place place, BsonDocument stage) {
        place.steps().add(new Step.Plain(stage, Flow.EACH, Hazard.NONE));
    }
}

package dev.porthole.query.check;

import static dev.porthole.command.Bson.ID;
import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Hazard;
import dev.porthole.query.Stage.Identity;
import dev.porthole.query.Stage.Order;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonValue;

/** The stages that make one document of many. */
public final class GroupStages {
    private static final Shape COUNT = Shape.scalar(FieldType.LONG);

    private GroupStages() {}

    static void group(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument group = Operands.document(body, at, "{\"_id\": \"$status\", \"n\": {\"$sum\": 1}}");
        if (!group.containsKey(ID)) {
            throw new Refusal(at, "$group needs an _id: the value to group by, or null for one group of all.");
        }
        Accumulators outputs = new Accumulators(place);
        Typed key = outputs.operand(group, ID, at);
        outputs.fields.put(ID, key.shape());
        outputs.groupOutputs(group, at);
        Identity identity = key.shape().isSingle() ? Identity.ID : Identity.WRAPPED_ID;
        place.stream().replace(Shape.object(outputs.fields), identity);
        place.stages()
                .add(new Stage.Group(
                        doc("$group", group),
                        outputs.hazard(),
                        outputs.needs(),
                        outputs.isDirect(),
                        key.constant() == null ? identity : null,
                        outputs.sets));
    }

    public static void count(PipelineCheck place, BsonValue body, Location at) {
        String name = Operands.name(Operands.string(body, at, "the name of the count"), at);
        place.stream().replace(Shape.object(Map.of(name, COUNT)), Identity.ID);
        place.stages().add(new Stage.Group(doc("$count", body), Hazard.NONE, Order.ANY, true, null, List.of()));
    }

    static void sortByCount(PipelineCheck place, BsonValue body, Location at) {
        if (!Bson.isOperator(body)
                && !(body.isString() && body.asString().getValue().startsWith("$"))) {
            throw new Refusal(at, "$sortByCount takes a field path, such as \"$status\", or an operator.");
        }
        // Checked alone first, so that a refusal has the path as it was written.
        ExpressionCheck.check(place.work(), doc(ID, body).clone().get(ID, body), at);
        group(place, doc(ID, body).append("count", doc("$sum", Bson.ONE)), at);
        RowStages.addSort(place, doc("count", new BsonInt32(-1)), Hazard.NONE, false);
    }

    static void bucket(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options =
                Operands.options(body, at, "$bucket", List.of("groupBy", "boundaries"), List.of("default", "output"));
        Accumulators outputs = new Accumulators(place);
        Typed key = outputs.operand(options, "groupBy", at);
        Location here = at.key("boundaries");
        BsonArray boundaries = Operands.array(options.get("boundaries", body), here, "values in rising order");
        place.context().leniency().literal(boundaries, key.shape(), here);
        options.put("groupBy", place.context().leniency().bucketKey(key, boundaries));
        Shape id = outputs.operand(options, "boundaries", at).shape();
        outputs.fields.put(
                ID,
                options.containsKey("default")
                        ? id.or(outputs.operand(options, "default", at).shape())
                        : id);
        addBuckets(place, "$bucket", options, outputs, at);
    }

    static void bucketAuto(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options = Operands.options(
                body, at, "$bucketAuto", List.of("groupBy", "buckets"), List.of("output", "granularity"));
        options.put("buckets", new BsonInt64(Operands.count(options.get("buckets", body), at.key("buckets"), 1)));
        Accumulators outputs = new Accumulators(place);
        Shape key = outputs.operand(options, "groupBy", at).shape();
        Shape edge = options.containsKey("granularity") ? Shape.SCALAR : key;
        outputs.fields.put(ID, Shape.object(Map.of()).with(Map.of("min", edge)).with(Map.of("max", edge)));
        addBuckets(place, "$bucketAuto", options, outputs, at);
    }

    private static void addBuckets(
            PipelineCheck place, String name, BsonDocument options, Accumulators outputs, Location at) {
        BsonValue written = options.get("output");
        if (written == null) {
            outputs.fields.put("count", COUNT);
        } else {
            BsonDocument output = Operands.document(written, at.key("output"), "{\"n\": {\"$sum\": 1}}");
            if (output.containsKey(ID)) {
                throw new Refusal(at.key("output").key(ID), "_id holds the bucket's bounds. Use another name.");
            }
            outputs.groupOutputs(output, at.key("output"));
        }
        place.stream().replace(Shape.object(outputs.fields), Identity.WRAPPED_ID);
        place.stages()
                .add(new Stage.Group(doc(name, options), Hazard.THROWS, outputs.needs(), false, null, outputs.sets));
    }
}

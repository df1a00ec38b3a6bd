package dev.porthole.guard;

import static dev.porthole.command.Bson.ID;
import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.guard.Step.Hazard;
import dev.porthole.guard.Step.Order;
import dev.porthole.guard.Stream.Identity;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonValue;

/** The stages that make one document of many. */
final class GroupStages {
    private static final Shape COUNT = Shape.scalar(FieldType.LONG);

    private GroupStages() {}

    static void group(Place place, BsonValue body, Location at) {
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
        place.steps()
                .add(new Step.Group(
                        doc("$group", group),
                        outputs.hazard(),
                        outputs.needs(),
                        outputs.isDirect(),
                        key.constant() == null ? identity : null,
                        outputs.sets));
    }

    static void count(Place place, BsonValue body, Location at) {
        String name = Operands.name(Operands.string(body, at, "the name of the count"), at);
        place.stream().replace(Shape.object(Map.of(name, COUNT)), Identity.ID);
        place.steps().add(new Step.Group(doc("$count", body), Hazard.NONE, Order.ANY, true, null, List.of()));
    }

    static void sortByCount(Place place, BsonValue body, Location at) {
        if (!Bson.isOperator(body)
                && !(body.isString() && body.asString().getValue().startsWith("$"))) {
            throw new Refusal(at, "$sortByCount takes a field path, such as \"$status\", or an operator.");
        }
        // Checked alone first, so that a refusal has the path as it was written.
        ExpressionCheck.check(place.work(), doc(ID, body).clone().get(ID, body), at);
        group(place, doc(ID, body).append("count", doc("$sum", Bson.ONE)), at);
        RowStages.addSort(place, doc("count", new BsonInt32(-1)), Hazard.NONE, false);
    }

    static void bucket(Place place, BsonValue body, Location at) {
        BsonDocument options =
                Operands.options(body, at, "$bucket", List.of("groupBy", "boundaries"), List.of("default", "output"));
        Accumulators outputs = new Accumulators(place);
        Typed key = outputs.operand(options, "groupBy", at);
        Location here = at.key("boundaries");
        BsonArray boundaries = Operands.array(options.get("boundaries", body), here, "values in rising order");
        Comparisons.oneReading(boundaries, key.shape(), here);
        options.put("groupBy", withDecimalEdges(key, boundaries));
        Shape id = outputs.operand(options, "boundaries", at).shape();
        outputs.fields.put(
                ID,
                options.containsKey("default")
                        ? id.or(outputs.operand(options, "default", at).shape())
                        : id);
        addBuckets(place, "$bucket", options, outputs, at);
    }

    /** Decimal 9.99 is below double 9.99, and would fall into the bucket before the one that it starts. */
    private static BsonValue withDecimalEdges(Typed key, BsonArray boundaries) {
        BsonValue value = Bson.text("$$edge");
        BsonArray branches = new BsonArray();
        for (BsonValue boundary : boundaries) {
            BsonDecimal128 twin = Readings.decimalTwin(boundary, key.shape());
            if (twin != null) {
                branches.add(doc("case", Bson.call("$eq", value, twin)).append("then", boundary));
            }
        }
        return branches.isEmpty()
                ? key.value()
                : Bson.let(
                        "edge",
                        key.value(),
                        doc("$switch", doc("branches", branches).append("default", value)));
    }

    static void bucketAuto(Place place, BsonValue body, Location at) {
        BsonDocument options = Operands.options(
                body, at, "$bucketAuto", List.of("groupBy", "buckets"), List.of("output", "granularity"));
        options.put("buckets", new BsonInt64(Operands.count(options.get("buckets", body), at.key("buckets"), 1)));
        Accumulators outputs = new Accumulators(place);
        Shape key = outputs.operand(options, "groupBy", at).shape();
        Shape edge = options.containsKey("granularity") ? Shape.SCALAR : key;
        outputs.fields.put(ID, Shape.object(Map.of()).with(Map.of("min", edge)).with(Map.of("max", edge)));
        addBuckets(place, "$bucketAuto", options, outputs, at);
    }

    private static void addBuckets(Place place, String name, BsonDocument options, Accumulators outputs, Location at) {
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
        place.steps()
                .add(new Step.Group(doc(name, options), Hazard.THROWS, outputs.needs(), false, null, outputs.sets));
    }
}

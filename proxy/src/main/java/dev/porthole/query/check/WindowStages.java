package dev.porthole.query.check;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Flow;
import dev.porthole.query.Stage.Hazard;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** The stages in which a document depends on its neighbours. */
final class WindowStages {
    private static final String PARTITION_FIELDS = "partitionByFields";

    private WindowStages() {}

    static void setWindowFields(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options =
                Operands.options(body, at, "$setWindowFields", List.of("output"), List.of("partitionBy", "sortBy"));
        Accumulators outputs = new Accumulators(place);
        checkPartitionAndSort(place, options, outputs, at);
        String example = "{\"$sum\": \"$total\", \"window\": {\"documents\": [\"unbounded\", \"current\"]}}";
        outputsOf(options, at).forEach((path, value) -> {
            Location here = at.key("output").key(path);
            BsonDocument call = Operands.document(value, here, example);
            outputs.output(Operands.path(path, here), call, true, here);
            if (call.containsKey("window")) {
                Location windowAt = here.key("window");
                BsonDocument window = Operands.options(
                        call.get("window", call), windowAt, "window", List.of(), List.of("documents", "range", "unit"));
                window.keySet().forEach(key -> outputs.operand(window, key, windowAt));
            }
        });
        add(place, doc("$setWindowFields", options), outputs.fields, outputs.sets);
    }

    static void fill(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options = Operands.options(
                body, at, "$fill", List.of("output"), List.of("partitionBy", PARTITION_FIELDS, "sortBy"));
        Accumulators expressions = new Accumulators(place);
        checkPartitionAndSort(place, options, expressions, at);
        Map<String, Shape> filled = new LinkedHashMap<>();
        outputsOf(options, at).forEach((path, value) -> {
            Location here = at.key("output").key(path);
            BsonDocument way = Operands.options(value, here, "An output", List.of(), List.of("value", "method"));
            Shape shape = place.work().read(path, here);
            // Interpolating gives doubles among integers, so the declared type no longer holds.
            filled.put(
                    path,
                    shape.or(
                            way.containsKey("value")
                                    ? expressions.operand(way, "value", here).shape()
                                    : Shape.SCALAR));
        });
        add(place, doc("$fill", options), filled, List.of());
    }

    static void densify(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options =
                Operands.options(body, at, "$densify", List.of("field", "range"), List.of(PARTITION_FIELDS));
        String field = Operands.path(options.get("field", body), at.key("field"));
        Shape shape = place.work().read(field, at.key("field"));
        List<String> partition = partitionFields(place, options, at);
        BsonDocument range = Operands.options(
                options.get("range", body), at.key("range"), "range", List.of("step", "bounds"), List.of("unit"));
        if (range.get("bounds") instanceof BsonArray bounds) {
            Shape bound = Shape.scalar(range.containsKey("unit") ? FieldType.DATE : FieldType.NUMBER);
            place.context().leniency().literal(bounds, bound, at.key("range").key("bounds"));
        }
        place.stream().multiply();
        add(place, doc("$densify", options), Map.of(field, shape.or(Shape.SCALAR)), List.of());
        if (!partition.isEmpty()) {
            // The documents that complete each partition come in no fixed order.
            BsonDocument keys = new BsonDocument();
            if (!Bson.text("full").equals(range.get("bounds"))) {
                partition.forEach(path -> keys.put(path, Bson.ONE));
            }
            RowStages.addSort(place, keys.append(field, Bson.ONE), Hazard.NONE, false);
        }
    }

    private static void checkPartitionAndSort(
            PipelineCheck place, BsonDocument options, Accumulators expressions, Location at) {
        if (options.containsKey("partitionBy")) {
            expressions.operand(options, "partitionBy", at);
        }
        partitionFields(place, options, at);
        BsonValue sortBy = options.get("sortBy");
        if (sortBy != null) {
            options.put("sortBy", SortKeys.check(sortBy, at.key("sortBy"), place.work()::sortBy));
        }
    }

    private static List<String> partitionFields(PipelineCheck place, BsonDocument options, Location parent) {
        Location at = parent.key(PARTITION_FIELDS);
        List<String> paths = new ArrayList<>();
        for (BsonValue name : Operands.array(options.get(PARTITION_FIELDS, new BsonArray()), at, "field names")) {
            Location here = at.index(paths.size());
            String path = Operands.path(name, here);
            place.work().read(path, here);
            paths.add(path);
        }
        return paths;
    }

    private static BsonDocument outputsOf(BsonDocument options, Location at) {
        return Operands.document(options.get("output", options), at.key("output"), "{\"field\": {...}}");
    }

    private static void add(PipelineCheck place, BsonDocument stage, Map<String, Shape> written, List<String> sets) {
        place.stream().write(written);
        place.stream().endRowwise();
        place.stages().add(new Stage.Plain(stage, Flow.WINDOW, Hazard.THROWS, sets));
    }
}

package dev.porthole.query.check;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Flow;
import dev.porthole.query.Stage.Hazard;
import dev.porthole.query.check.Variables.Variable;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonValue;

/** The stages that pick, order or repeat documents. */
public final class RowStages {
    private static final Variable VERDICT = Variable.of(Shape.SCALAR);
    private static final Map<String, Variable> VERDICTS = Map.of("DESCEND", VERDICT, "PRUNE", VERDICT, "KEEP", VERDICT);

    private RowStages() {}

    public static void match(PipelineCheck place, BsonValue body, Location at) {
        place.stages().add(new Stage.Match(Conjunction.split(body, at, place)));
    }

    public static void sort(PipelineCheck place, BsonValue body, Location at) {
        ClauseCheck work = place.work();
        BsonDocument keys = SortKeys.check(body, at, work::sortBy);
        addSort(place, keys, work.hazard(), work.isMovable());
    }

    static void addSort(PipelineCheck place, BsonDocument keys, Hazard hazard, boolean movable) {
        Stage.Identity identity = place.stream().identity();
        if (identity == Stage.Identity.ID && !movable) {
            place.stream().uses(Bson.ID);
        }
        place.stages().add(new Stage.Sort(keys, hazard, movable, identity));
    }

    static void limit(PipelineCheck place, BsonValue body, Location at) {
        pick(place, doc("$limit", new BsonInt64(Operands.count(body, at, 1))), Flow.SLICE);
    }

    static void skip(PipelineCheck place, BsonValue body, Location at) {
        pick(place, doc("$skip", new BsonInt64(Operands.count(body, at, 0))), Flow.SLICE);
    }

    static void sample(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options = Operands.options(body, at, "$sample", List.of("size"), List.of());
        options.put("size", new BsonInt64(Operands.count(options.get("size", body), at.key("size"), 1)));
        place.context().markRandom();
        pick(place, doc("$sample", options), Flow.SAMPLE);
    }

    private static void pick(PipelineCheck place, BsonDocument stage, Flow flow) {
        place.stream().endRowwise();
        place.stages().add(new Stage.Plain(stage, flow, Hazard.NONE));
    }

    static void unwind(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options = body.isString()
                ? doc("path", body)
                : Operands.options(
                        body,
                        at,
                        "$unwind",
                        List.of("path"),
                        List.of("includeArrayIndex", "preserveNullAndEmptyArrays"));
        Location pathAt = body.isString() ? at : at.key("path");
        String written = Operands.string(options.get("path", body), pathAt, "a field path");
        String path = written.startsWith("$") ? written.substring(1) : written;
        if (!place.stream().isJoined(path)) {
            place.work().read(path, pathAt);
        }
        options.put("path", Bson.text("$" + path));
        place.stream().alter(path);
        place.stream().multiply();
        BsonValue index = options.get("includeArrayIndex");
        if (index != null) {
            place.stream()
                    .write(Map.of(Operands.path(index, at.key("includeArrayIndex")), Shape.scalar(FieldType.LONG)));
        }
        // No barrier may come between a $lookup and its $unwind, or the joined rows must fit in one document.
        place.stages().add(new Stage.Plain(doc("$unwind", options), Flow.EACH, Hazard.NONE));
    }

    static void redact(PipelineCheck place, BsonValue body, Location at) {
        ClauseCheck work = place.work();
        work.readsEverything();
        if (descends(body)) {
            work.descends();
        }
        Typed verdict = ExpressionCheck.check(work, body, place.variables().and(VERDICTS), at);
        place.stream().alter(Bson.ID);
        place.stream().endRowwise();
        place.stages().add(new Stage.Plain(doc("$redact", verdict.value()), Flow.FILTER, Hazard.THROWS));
    }

    private static boolean descends(BsonValue expression) {
        if (expression instanceof BsonDocument document) {
            return document.values().stream().anyMatch(RowStages::descends);
        } else if (expression instanceof BsonArray array) {
            return array.stream().anyMatch(RowStages::descends);
        }
        return expression.equals(Bson.text("$$DESCEND"));
    }
}

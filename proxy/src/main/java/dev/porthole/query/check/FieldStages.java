package dev.porthole.query.check;

import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Names.quote;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Flow;
import dev.porthole.query.Stage.Hazard;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The stages that reshape each document. */
public final class FieldStages {
    /** One output path of a specification, which may be nested or dotted. */
    public record Entry(String path, BsonDocument parent, String key, Location at) {
        public BsonValue value() {
            return parent.get(key, Bson.ZERO);
        }

        public boolean isFlag() {
            return value().isBoolean() || value().isNumber();
        }

        boolean isExclusion() {
            return value().equals(BsonBoolean.FALSE)
                    || (value().isNumber() && value().asNumber().doubleValue() == 0);
        }

        Shape compute(ClauseCheck work) {
            Typed checked = ExpressionCheck.check(work, value(), at);
            parent.put(key, checked.value());
            return checked.shape();
        }
    }

    private FieldStages() {}

    public static List<Entry> entries(BsonDocument specification, Location at) {
        List<Entry> entries = new ArrayList<>();
        flatten(specification, "", at, entries);
        return entries;
    }

    private static void flatten(BsonDocument specification, String prefix, Location at, List<Entry> entries) {
        specification.forEach((key, value) -> {
            String path = Operands.path(prefix + key, at.key(key));
            if (value instanceof BsonDocument nested && !nested.isEmpty() && !Bson.isOperator(nested)) {
                flatten(nested, path + ".", at.key(key), entries);
            } else {
                entries.add(new Entry(path, specification, key, at.key(key)));
            }
        });
    }

    static void project(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument specification = Operands.document(body, at, "{\"number\": 1}");
        if (specification.isEmpty()) {
            throw new Refusal(at, "$project needs at least one field, such as {\"number\": 1}.");
        }
        RowLineage stream = place.stream();
        ClauseCheck work = place.work();
        Map<String, Shape> kept = new LinkedHashMap<>();
        Map<String, Shape> computed = new LinkedHashMap<>();
        boolean namesId = false;
        Map<String, String> copies = copiesIn(specification, stream);
        for (Entry entry : entries(specification, at)) {
            namesId |= FieldPaths.covers(Bson.ID, entry.path());
            if (!entry.isFlag()) {
                computed.put(entry.path(), entry.compute(work));
            } else if (!entry.isExclusion()) {
                kept.put(entry.path(), place.work().read(entry.path(), entry.at()));
            } else if (!entry.path().equals(Bson.ID)) {
                throw exclusion(stream.shape(), entry);
            }
        }
        if (kept.isEmpty() && computed.isEmpty()) {
            remove(place, List.of(Bson.ID));
            return;
        }
        if (!namesId && stream.shape().field(Bson.ID) != null) {
            kept.put(Bson.ID, place.work().read(Bson.ID, at));
        }
        // MongoDB rejects a path beside its own parent, though the meaning is plain.
        kept.keySet()
                .removeIf(path ->
                        FieldPaths.covered(kept.keySet(), path.substring(0, Math.max(0, path.lastIndexOf('.')))));
        List<String> paths = List.copyOf(kept.keySet());
        paths.stream().filter(path -> path.indexOf('.') >= 0).forEach(stream::alter);
        if (!kept.containsKey(Bson.ID)) {
            stream.alter(Bson.ID);
        }
        stream.write(computed);
        stream.noteCopies(copies);
        stream.narrow(Shape.object(Map.of()).with(kept).with(computed));
        place.stages()
                .add(
                        computed.isEmpty()
                                ? new Stage.Keep(paths)
                                : new Stage.Plain(doc("$project", specification), Flow.EACH, work.hazard()));
    }

    /** The entries such as {@code "new": "$old"}. With a dot on either side, arrays would make the two differ. */
    private static Map<String, String> copiesIn(BsonDocument specification, RowLineage stream) {
        Map<String, String> copies = new LinkedHashMap<>();
        specification.forEach((name, value) -> {
            String original =
                    value instanceof BsonString text && text.getValue().startsWith("$")
                            ? text.getValue().substring(1)
                            : "";
            Shape shape = stream.shape().fields().get(original);
            if (shape != null && shape.isWhole() && stream.isAsStored(original) && (name + original).indexOf('.') < 0) {
                copies.put(name, original);
            }
        });
        return copies;
    }

    /** The words are the same whether or not the field exists. */
    private static Refusal exclusion(Shape shape, Entry entry) {
        List<String> others = shape.fields().keySet().stream()
                .filter(name -> !name.equals(entry.path()))
                .map(name -> quote(name) + ": 1")
                .toList();
        return new Refusal(
                entry.at(),
                "Excluding " + quote(entry.path()) + " is not allowed: only _id can be set to 0. List the fields to"
                        + " keep: {" + Names.list(others) + "}. In a pipeline, $unset removes a field.");
    }

    static void addFields(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument specification = Operands.document(body, at, "{\"year\": {\"$year\": \"$placedAt\"}}");
        ClauseCheck work = place.work();
        Map<String, Shape> computed = new LinkedHashMap<>();
        Map<String, String> copies = copiesIn(specification, place.stream());
        for (Entry entry : entries(specification, at)) {
            computed.put(entry.path(), entry.compute(work));
        }
        place.stream().write(computed);
        place.stream().noteCopies(copies);
        place.stages().add(new Stage.Plain(doc("$addFields", specification), Flow.EACH, work.hazard()));
    }

    static void unset(PipelineCheck place, BsonValue body, Location at) {
        List<BsonValue> names = body.isString() ? List.of(body) : Operands.array(body, at, "field names");
        List<String> paths = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            Location here = body.isString() ? at : at.index(i);
            String path = Operands.path(names.get(i), here);
            if (!path.equals(Bson.ID)) {
                Field.find(place.stream().shape(), path, false, "", here);
            }
            paths.add(path);
        }
        remove(place, paths);
    }

    private static void remove(PipelineCheck place, List<String> paths) {
        place.stream().remove(paths);
        BsonArray names = new BsonArray(paths.stream().map(Bson::text).toList());
        place.stages().add(new Stage.Plain(doc("$unset", names), Flow.EACH, Hazard.NONE));
    }

    static void replaceRoot(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options = Operands.options(body, at, "$replaceRoot", List.of("newRoot"), List.of());
        replaceWith(place, options.get("newRoot", body), at.key("newRoot"));
    }

    static void replaceWith(PipelineCheck place, BsonValue body, Location at) {
        Typed root = ExpressionCheck.check(place.work(), body, at);
        place.stream().replace(root.shape(), Stage.Identity.CONTENT);
        place.stages().add(new Stage.Plain(doc("$replaceWith", root.value()), Flow.EACH, Hazard.THROWS));
    }
}

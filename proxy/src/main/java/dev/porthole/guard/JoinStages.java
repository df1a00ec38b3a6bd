package dev.porthole.guard;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.guard.Step.Hazard;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonValue;

/** The stages that hold pipelines of their own, or read another collection. */
final class JoinStages {
    private JoinStages() {}

    static void lookup(Place place, BsonValue body, Location at) {
        BsonDocument options = Operands.options(
                body, at, "$lookup", List.of("from", "as"), List.of("localField", "foreignField", "let", "pipeline"));
        boolean byFields = options.containsKey("localField");
        if (byFields != options.containsKey("foreignField") || (!byFields && !options.containsKey("pipeline"))) {
            throw new Refusal(at, "$lookup needs localField and foreignField together, or a pipeline.");
        }
        Read read = read(place, options, "from", at);
        Work work = place.work();
        Variables variables = place.variables();
        if (options.containsKey("let")) {
            variables = variables.and(
                    new SpecialForms(new ExpressionCheck(work), variables, at).bind(options, "let", true));
        }
        Place inner = enter(place, read, variables, at);
        JoinRecheck recheck = null;
        if (byFields) {
            work.locate(Operands.path(options.get("localField", body), at.key("localField")), at.key("localField"));
            if (requireJoinable(inner, options, "foreignField", at).isInPart()) {
                recheck = JoinRecheck.beside(variables);
            }
        }
        String as = Operands.path(options.get("as", body), at.key("as"));
        pipeline(inner, options, at);
        place.stream().join(as, inner.stream());
        place.steps().add(new Step.Join("$lookup", options, read, work.hazard().or(Hazard.of(read.steps)), recheck));
    }

    static void unionWith(Place place, BsonValue body, Location at) {
        BsonDocument options = body.isString()
                ? Bson.doc("coll", body)
                : Operands.options(body, at, "$unionWith", List.of("coll"), List.of("pipeline"));
        Read read = body.isString()
                ? place.context().read(body.asString().getValue(), at)
                : read(place, options, "coll", at);
        Place inner = enter(place, read, place.variables(), at);
        pipeline(inner, options, at);
        place.context().markRowsFromNothing();
        place.stream().include(inner.finish());
        place.steps().add(new Step.Join("$unionWith", options, read, Hazard.of(read.steps)));
    }

    static void graphLookup(Place place, BsonValue body, Location at) {
        BsonDocument options = Operands.options(
                body,
                at,
                "$graphLookup",
                List.of("from", "startWith", "connectFromField", "connectToField", "as"),
                List.of("maxDepth", "depthField", "restrictSearchWithMatch"));
        Read read = read(place, options, "from", at);
        if (!read.scoped.scope().isEmpty()) {
            throw new Refusal(
                    at.key("from"),
                    "$graphLookup cannot read "
                            + quote(read.source().namespace().collection())
                            + ", of which only some documents are shown. Use one $lookup for each level.");
        }
        Work work = place.work();
        Typed start = ExpressionCheck.check(work, options.get("startWith", body), at.key("startWith"));
        Place inner = enter(place, read, place.variables(), at);
        requireJoinable(inner, options, "connectFromField", at);
        boolean searchesInPart =
                requireJoinable(inner, options, "connectToField", at).isInPart();
        options.computeIfPresent("maxDepth", (key, depth) -> new BsonInt64(Operands.count(depth, at.key(key), 0)));
        Work restriction = inner.work();
        options.computeIfPresent(
                "restrictSearchWithMatch", (key, filter) -> restrict(restriction, filter, at.key(key)));
        Shape found = inner.finish();
        BsonValue depth = options.get("depthField");
        String depthField = null;
        if (depth != null) {
            depthField = Operands.name(Operands.path(depth, at.key("depthField")), at.key("depthField"));
            found = found.with(Map.of(depthField, Shape.scalar(FieldType.LONG)));
        }
        String as = Operands.path(options.get("as", body), at.key("as"));
        place.stream().write(Map.of(as, found.many()));
        place.steps()
                .add(new Step.Graph(
                        options,
                        start.value(),
                        as,
                        depthField,
                        searchesInPart,
                        read,
                        work.hazard().or(restriction.hazard())));
    }

    /** The search runs on stored documents, and no projection can come before it. */
    private static BsonDocument restrict(Work work, BsonValue filter, Location at) {
        BsonDocument checked = new FilterCheck(work).filter(filter, "", at);
        if (work.needsProjection()) {
            throw new Refusal(
                    at,
                    "restrictSearchWithMatch can only compare wholly readable, unmasked fields with values. Test"
                            + " anything else in a later stage, with $filter.");
        }
        return checked;
    }

    static void facet(Place place, BsonValue body, Location at) {
        Map<String, List<Step>> branches = new LinkedHashMap<>();
        Map<String, Shape> fields = new LinkedHashMap<>();
        Hazard hazard = Hazard.NONE;
        for (var branch : Operands.document(body, at, "{\"total\": [{\"$count\": \"n\"}]}")
                .entrySet()) {
            String name = Operands.name(branch.getKey(), at.key(branch.getKey()));
            place.context().spend(place.stream().weight(), at.key(name));
            Place inner = new Place(
                    place.context(),
                    new Stream(place.stream()),
                    place.variables(),
                    new ArrayList<>(),
                    place.joinDepth());
            StageGrammar.check(inner, branch.getValue(), at.key(name));
            fields.put(name, inner.finish().many());
            branches.put(name, inner.steps());
            hazard = hazard.or(Hazard.of(inner.steps()));
        }
        place.stream().replace(Shape.object(fields), Stream.Identity.ID);
        place.context().markRowsFromNothing();
        place.steps().add(new Step.Facet(branches, hazard));
    }

    private static Read read(Place place, BsonDocument options, String key, Location at) {
        String collection =
                Operands.string(options.get(key, options), at.key(key), "the name of a collection in this database");
        return place.context().read(collection, at.key(key));
    }

    private static Place enter(Place place, Read read, Variables variables, Location at) {
        if (place.joinDepth() == Limits.MAX_JOIN_DEPTH) {
            throw new Refusal(at, "Joins may be nested at most " + Limits.MAX_JOIN_DEPTH + " deep. Put them in a row.");
        }
        return Place.start(place.context(), read, variables, place.joinDepth() + 1);
    }

    private static void pipeline(Place inner, BsonDocument options, Location at) {
        BsonValue pipeline = options.remove("pipeline");
        if (pipeline != null) {
            StageGrammar.check(inner, pipeline, at.key("pipeline"));
        }
    }

    /** MongoDB compares this field in the stored document. */
    private static Field requireJoinable(Place inner, BsonDocument options, String key, Location at) {
        String path = Operands.path(options.get(key, options), at.key(key));
        Work work = inner.work();
        Field field = work.locate(path, at.key(key));
        if (!field.shape().isWhole() || work.needsProjection()) {
            throw new Refusal(
                    at.key(key),
                    quote(path) + " is masked or only partly readable, so it cannot be the " + key + ". Name a wholly"
                            + " readable field, or use $lookup with let and a pipeline that matches by $expr.");
        }
        return field;
    }
}

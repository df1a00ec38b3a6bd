package dev.porthole.query.check;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.QueryLimits;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Hazard;
import dev.porthole.view.JoinRecheck;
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

    static void lookup(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options = Operands.options(
                body, at, "$lookup", List.of("from", "as"), List.of("localField", "foreignField", "let", "pipeline"));
        boolean byFields = options.containsKey("localField");
        if (byFields != options.containsKey("foreignField") || (!byFields && !options.containsKey("pipeline"))) {
            throw new Refusal(at, "$lookup needs localField and foreignField together, or a pipeline.");
        }
        CollectionRead read = read(place, options, "from", at);
        ClauseCheck work = place.work();
        Variables variables = place.variables();
        if (options.containsKey("let")) {
            variables = variables.and(
                    new SpecialForms(new ExpressionCheck(work), variables, at).bind(options, "let", true));
        }
        PipelineCheck inner = enter(place, read, variables, at);
        JoinRecheck recheck = null;
        if (byFields) {
            work.locate(Operands.path(options.get("localField", body), at.key("localField")), at.key("localField"));
            if (requireJoinable(inner, options, "foreignField", at).isInPart()) {
                recheck = JoinRecheck.beside(variables.names()::contains);
            }
        }
        String as = Operands.path(options.get("as", body), at.key("as"));
        pipeline(inner, options, at);
        place.stream().join(as, inner.stream());
        place.stages()
                .add(new Stage.Join("$lookup", options, read, work.hazard().or(Hazard.of(read.stages)), recheck));
    }

    static void unionWith(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options = body.isString()
                ? Bson.doc("coll", body)
                : Operands.options(body, at, "$unionWith", List.of("coll"), List.of("pipeline"));
        CollectionRead read = body.isString()
                ? place.context().read(body.asString().getValue(), at)
                : read(place, options, "coll", at);
        PipelineCheck inner = enter(place, read, place.variables(), at);
        pipeline(inner, options, at);
        place.context().markRowsFromNothing();
        place.stream().include(inner.finish());
        place.stages().add(new Stage.Join("$unionWith", options, read, Hazard.of(read.stages)));
    }

    static void graphLookup(PipelineCheck place, BsonValue body, Location at) {
        BsonDocument options = Operands.options(
                body,
                at,
                "$graphLookup",
                List.of("from", "startWith", "connectFromField", "connectToField", "as"),
                List.of("maxDepth", "depthField", "restrictSearchWithMatch"));
        CollectionRead read = read(place, options, "from", at);
        if (!read.caller.scope().isEmpty()) {
            throw new Refusal(
                    at.key("from"),
                    "$graphLookup cannot read "
                            + quote(read.view().namespace().collection())
                            + ", of which only some documents are shown. Use one $lookup for each level.");
        }
        ClauseCheck work = place.work();
        Typed start = ExpressionCheck.check(work, options.get("startWith", body), at.key("startWith"));
        PipelineCheck inner = enter(place, read, place.variables(), at);
        requireJoinable(inner, options, "connectFromField", at);
        requireJoinable(inner, options, "connectToField", at);
        options.computeIfPresent("maxDepth", (key, depth) -> new BsonInt64(Operands.count(depth, at.key(key), 0)));
        ClauseCheck restriction = inner.work();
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
        place.stages()
                .add(new Stage.Graph(
                        options,
                        start.value(),
                        as,
                        depthField,
                        read,
                        work.hazard().or(restriction.hazard())));
    }

    /** The search runs on stored documents, and no projection can come before it. */
    private static BsonDocument restrict(ClauseCheck work, BsonValue filter, Location at) {
        BsonDocument checked = new FilterCheck(work).filter(filter, "", at);
        if (work.needsProjection()) {
            throw new Refusal(
                    at,
                    "restrictSearchWithMatch can only compare wholly readable, unmasked fields with values. Test"
                            + " anything else in a later stage, with $filter.");
        }
        return checked;
    }

    static void facet(PipelineCheck place, BsonValue body, Location at) {
        Map<String, List<Stage>> branches = new LinkedHashMap<>();
        Map<String, Shape> fields = new LinkedHashMap<>();
        Hazard hazard = Hazard.NONE;
        for (var branch : Operands.document(body, at, "{\"total\": [{\"$count\": \"n\"}]}")
                .entrySet()) {
            String name = Operands.name(branch.getKey(), at.key(branch.getKey()));
            place.context().spend(place.stream().weight(), at.key(name));
            PipelineCheck inner = new PipelineCheck(
                    place.context(),
                    new RowLineage(place.stream()),
                    place.variables(),
                    new ArrayList<>(),
                    place.joinDepth());
            StageGrammar.check(inner, branch.getValue(), at.key(name));
            fields.put(name, inner.finish().many());
            branches.put(name, inner.stages());
            hazard = hazard.or(Hazard.of(inner.stages()));
        }
        place.stream().replace(Shape.object(fields), Stage.Identity.ID);
        place.context().markRowsFromNothing();
        place.stages().add(new Stage.Facet(branches, hazard));
    }

    private static CollectionRead read(PipelineCheck place, BsonDocument options, String key, Location at) {
        String collection =
                Operands.string(options.get(key, options), at.key(key), "the name of a collection in this database");
        return place.context().read(collection, at.key(key));
    }

    private static PipelineCheck enter(PipelineCheck place, CollectionRead read, Variables variables, Location at) {
        if (place.joinDepth() == QueryLimits.MAX_JOIN_DEPTH) {
            throw new Refusal(
                    at, "Joins may be nested at most " + QueryLimits.MAX_JOIN_DEPTH + " deep. Put them in a row.");
        }
        return PipelineCheck.start(place.context(), read, variables, place.joinDepth() + 1);
    }

    private static void pipeline(PipelineCheck inner, BsonDocument options, Location at) {
        BsonValue pipeline = options.remove("pipeline");
        if (pipeline != null) {
            StageGrammar.check(inner, pipeline, at.key("pipeline"));
        }
    }

    /** MongoDB compares this field in the stored document. */
    private static Field requireJoinable(PipelineCheck inner, BsonDocument options, String key, Location at) {
        String path = Operands.path(options.get(key, options), at.key(key));
        ClauseCheck work = inner.work();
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

package dev.porthole.gate;

import static dev.porthole.gate.Encoded.require;

import dev.porthole.command.Bson;
import dev.porthole.ejson.BsonCursor;
import dev.porthole.view.CollectionView;
import dev.porthole.view.HiddenTraces;
import dev.porthole.view.JoinRecheck;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/** Finds every collection read in a pipeline, and requires its scope, projection, masks, barriers and order. */
final class PipelineRules {
    /** The stages that see only what the stage before them passes on. */
    private static final Set<String> CLOSED_STAGES = Set.of(
            "$addFields",
            "$bucket",
            "$bucketAuto",
            "$count",
            "$densify",
            "$fill",
            "$group",
            "$limit",
            "$match",
            "$project",
            "$redact",
            "$replaceWith",
            "$sample",
            "$setWindowFields",
            "$skip",
            "$sort",
            "$unset",
            "$unwind");

    private final Bounds.Reads bounds;
    private final Barrier barrier;
    private final Order order;

    private PipelineRules(Bounds.Reads bounds, Barrier barrier, Order order) {
        this.bounds = bounds;
        this.barrier = barrier;
        this.order = order;
    }

    static void verify(BsonCursor pipeline, StoredRules stored, Bounds.Reads bounds) {
        verifyRead(pipeline, stored, bounds).order.requireSettled();
    }

    /** A read is: an optional barrier, the scope, an optional sort, the projection, the masks, and only then anything else. */
    private static PipelineRules verifyRead(BsonCursor pipeline, StoredRules stored, Bounds.Reads bounds) {
        Exposure exposure = stored.exposure;
        BsonCursor stages = Encoded.array(pipeline);
        BsonCursor stage = nextStage(stages);
        require(stage.name().equals("$limit") == exposure.scansAll(), "a limit before the scope");
        if (exposure.scansAll()) {
            // One that cuts would make the answer depend on how many hidden documents come first.
            require(Encoded.integer(stage) >= Barrier.CUTS_NOTHING, "a limit before the scope");
            stage = nextStage(stages);
        }
        if (stage.name().equals("$match")) {
            stored.verifyScopedFilter(stage);
            stage = nextStage(stages);
        } else {
            require(exposure.caller().scope().isEmpty(), "scope missing");
        }
        if (stage.name().equals("$sort")) {
            stored.verifySort(stage);
            stage = nextStage(stages);
        }
        boolean projects = stage.name().equals("$project");
        List<String> projected = projects ? stored.verifyProjection(stage) : List.of();
        boolean hasId = exposure.hasStoredIds()
                && projected.contains(Bson.ID)
                && exposure.view().showsWhole(Bson.ID);
        PipelineRules rules = new PipelineRules(
                bounds,
                new Barrier(exposure, projects, stored.followsHint()),
                new Order(stored.settlesOrder(), hasId, bounds.isCollated()));
        if (projects) {
            if (projected.stream().anyMatch(exposure.view()::isMasked)) {
                requireNext(stages, exposure.view().masks, "masks missing");
            }
            requireNext(stages, exposure.tracesRemoval(projected));
        } else {
            // These name all that they pass on, as a projection does, and one before them would cost them their index.
            require(stage.name().equals("$group") || stage.name().equals("$count"), "projection missing");
            require(exposure.mayGroupStoredRows(Encoded.decoded(stage)), "a group that a scan may answer wrongly");
            stored.verifyExpression(stage);
            rules.pass(stage);
        }
        stored.verifyMissingFields(
                projects ? projected : MissingFields.toldFromNullBy(Encoded.decoded(stage)),
                namesOf(pipeline).stream());
        rules.verifyRest(stages, stored.isScout());
        return rules;
    }

    /** @param scouts whether the rows are in the order of their keys alone, and must reach their reader as they are */
    private void verifyRest(BsonCursor stages, boolean scouts) {
        while (stages.next()) {
            BsonCursor stage = Encoded.only(stages);
            require(!scouts || keepsScoutedRows(stage, !stages.hasNext()), "a scout that does more than filter");
            switch (stage.name()) {
                case "$lookup" -> verifyJoin(stage, "from");
                case "$unionWith" -> verifyJoin(stage, "coll");
                case "$graphLookup" -> verifyGraph(stage, stages);
                case "$facet" -> {
                    for (BsonCursor branches = Encoded.document(stage); branches.next(); ) {
                        PipelineRules branch = new PipelineRules(bounds, new Barrier(), order.branch());
                        branch.verifyRest(Encoded.array(branches), false);
                        branch.order.requireSettled();
                    }
                    pass(stage);
                }
                default -> {
                    require(CLOSED_STAGES.contains(stage.name()), "unknown stage");
                    pass(stage);
                }
            }
        }
    }

    private static boolean keepsScoutedRows(BsonCursor stage, boolean isLast) {
        return switch (stage.name()) {
            case "$match" -> true;
            case "$redact" -> stage.type() == BsonType.STRING;
            case "$limit" -> isLast || Encoded.integer(stage) >= Barrier.CUTS_NOTHING;
            default -> false;
        };
    }

    private void pass(BsonCursor stage) {
        String name = stage.name();
        BsonValue body = name.equals("$facet") ? new BsonDocument() : Encoded.decoded(stage);
        barrier.pass(name, body);
        order.pass(name, body);
    }

    private void verifyJoin(BsonCursor stage, String collectionKey) {
        StoredRules stored =
                new StoredRules(bounds.exposed(option(stage, collectionKey).string()));
        BsonDocument variables = new BsonDocument();
        boolean needsRecheck = false;
        for (BsonCursor options = stage.open(); options.next(); ) {
            switch (options.name()) {
                case "foreignField" ->
                    needsRecheck = stored.verifyJoinedPath(options.string())
                            && bounds.deployment().mayMatchNullThroughScalars();
                case "let" -> variables = Encoded.decoded(options).asDocument();
                case "pipeline", "localField", "as" -> {}
                default -> require(options.name().equals(collectionKey), "unknown option");
            }
        }
        // Binding CURRENT would change the meaning of every path in the scope.
        require(
                variables.keySet().stream().allMatch(name -> !name.isEmpty() && Character.isLowerCase(name.charAt(0))),
                "system variable bound");
        require(
                !needsRecheck || variables.keySet().stream().anyMatch(name -> name.startsWith(JoinRecheck.VARIABLE)),
                "a join by null that is not tested again");

        PipelineRules joined = verifyRead(option(stage, "pipeline"), stored, bounds);
        barrier.pass(stage.name(), variables);
        if (stage.name().equals("$lookup")) {
            String as = option(stage, "as").string();
            barrier.join(joined.barrier, as);
            order.lookUp(joined.order, as);
        } else {
            barrier.join(joined.barrier, null);
            order.unite(joined.order);
        }
    }

    private void verifyGraph(BsonCursor stage, BsonCursor stages) {
        Exposure joined = bounds.exposed(option(stage, "from").string());
        require(joined.caller().scope().isEmpty(), "$graphLookup into a scoped collection");
        require(option(stage, "as").string().equals(CollectionView.GRAPH_RESULT), "$graphLookup result misplaced");
        StoredRules stored = new StoredRules(joined);
        String depthField = "";
        for (BsonCursor options = stage.open(); options.next(); ) {
            switch (options.name()) {
                case "connectFromField", "connectToField" -> stored.verifyPath(options.string());
                case "restrictSearchWithMatch" -> stored.verifyFilter(options, "");
                case "depthField" -> depthField = options.string();
                case "from", "as", "startWith", "maxDepth" -> {}
                default -> throw new GateRefusal("unknown option");
            }
        }
        BsonCursor projection = nextStage(stages);
        require(projection.name().equals("$project"), "projection missing");
        if (stored.verifyGraphProjection(projection, depthField)) {
            requireNext(stages, joined.view().graphMasks, "masks missing");
        }
        requireNext(stages, HiddenTraces.removalFromGraph(joined.view()));
        require(
                joined.obstacleToGraph(Encoded.decoded(stage).asDocument(), bounds.deployment()) == null,
                "a search that hidden data could steer");
        pass(stage);
    }

    private static void requireNext(BsonCursor stages, BsonArray removal) {
        removal.forEach(stage -> requireNext(stages, Bson.raw(stage.asDocument()), "traces of hidden data left"));
    }

    private static void requireNext(BsonCursor stages, RawBsonDocument stage, String rule) {
        require(stages.next() && Encoded.isSame(stages, stage), rule);
    }

    private static List<String> namesOf(BsonCursor pipeline) {
        List<String> names = new ArrayList<>();
        for (BsonCursor stages = Encoded.array(pipeline); stages.next(); ) {
            names.add(Encoded.only(stages).name());
        }
        return names;
    }

    private static BsonCursor nextStage(BsonCursor stages) {
        require(stages.next(), "projection missing");
        return Encoded.only(stages);
    }

    private static BsonCursor option(BsonCursor stage, String name) {
        return Encoded.field(Encoded.document(stage), name);
    }
}

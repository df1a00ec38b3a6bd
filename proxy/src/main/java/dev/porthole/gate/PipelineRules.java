package dev.porthole.gate;

import static dev.porthole.gate.Encoded.require;

import dev.porthole.command.Bounds;
import dev.porthole.command.Bounds.Exposure;
import dev.porthole.ejson.BsonCursor;
import java.util.Map;
import java.util.Set;
import org.bson.RawBsonDocument;

/** Finds every collection read in a pipeline, and requires its scope, its projection and its masks. */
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
            "$replaceRoot",
            "$replaceWith",
            "$sample",
            "$set",
            "$setWindowFields",
            "$skip",
            "$sort",
            "$sortByCount",
            "$unset",
            "$unwind");

    private static final long CUTS_NOTHING = 1L << 53;

    private final Map<String, Exposure> collections;

    PipelineRules(Map<String, Exposure> collections) {
        this.collections = collections;
    }

    Exposure exposed(String collection) {
        Exposure exposure = collections.get(collection);
        if (exposure == null) {
            throw new GateRefusal("collection out of bounds");
        }
        return exposure;
    }

    /** A read is: an optional barrier, the scope, an optional sort, the projection, the masks, and only then anything else. */
    void verifyRead(BsonCursor pipeline, Exposure exposure) {
        StoredRules stored = new StoredRules(exposure);
        BsonCursor stages = Encoded.array(pipeline);
        BsonCursor stage = nextStage(stages);
        if (stage.name().equals("$limit")) {
            // One that cuts would make the answer depend on how many hidden documents come first.
            require(Encoded.integer(stage) >= CUTS_NOTHING, "a limit before the scope");
            stage = nextStage(stages);
        }
        if (stage.name().equals("$match")) {
            stored.verifyScopedFilter(stage);
            stage = nextStage(stages);
        } else {
            require(Encoded.isEmpty(exposure.scope()), "scope missing");
        }
        if (stage.name().equals("$sort")) {
            stored.verifySort(stage);
            stage = nextStage(stages);
        }
        switch (stage.name()) {
            case "$project" -> {
                if (stored.verifyProjection(stage)) {
                    requireMasks(stages, exposure.masks());
                }
            }
            // These name all that they pass on, as a projection does, and one before them would cost them their index.
            case "$group" -> stored.verifyExpression(stage);
            case "$count" -> {}
            default -> throw new GateRefusal("projection missing");
        }
        verifyRest(stages);
    }

    private void verifyRest(BsonCursor stages) {
        while (stages.next()) {
            BsonCursor stage = Encoded.only(stages);
            switch (stage.name()) {
                case "$lookup" -> verifyJoin(stage, "from");
                case "$unionWith" -> verifyJoin(stage, "coll");
                case "$graphLookup" -> verifyGraph(stage, stages);
                case "$facet" -> {
                    for (BsonCursor branches = Encoded.document(stage); branches.next(); ) {
                        verifyRest(Encoded.array(branches));
                    }
                }
                default -> require(CLOSED_STAGES.contains(stage.name()), "unknown stage");
            }
        }
    }

    private void verifyJoin(BsonCursor stage, String collectionKey) {
        Exposure joined = exposed(option(stage, collectionKey).string());
        verifyRead(option(stage, "pipeline"), joined);
        for (BsonCursor options = stage.open(); options.next(); ) {
            switch (options.name()) {
                case "foreignField" -> new StoredRules(joined).verifyPath(options.string());
                case "let" -> {
                    // Binding CURRENT would change the meaning of every path in the scope.
                    for (BsonCursor names = Encoded.document(options); names.next(); ) {
                        String name = names.name();
                        require(!name.isEmpty() && Character.isLowerCase(name.charAt(0)), "system variable bound");
                    }
                }
                case "pipeline", "localField", "as" -> {}
                default -> require(options.name().equals(collectionKey), "unknown option");
            }
        }
    }

    private void verifyGraph(BsonCursor stage, BsonCursor stages) {
        Exposure joined = exposed(option(stage, "from").string());
        require(Encoded.isEmpty(joined.scope()), "$graphLookup into a scoped collection");
        require(option(stage, "as").string().equals(Bounds.GRAPH_RESULT), "$graphLookup result misplaced");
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
            requireMasks(stages, joined.graphMasks());
        }
    }

    private static void requireMasks(BsonCursor stages, RawBsonDocument masks) {
        require(stages.next() && Encoded.isSame(stages, masks), "masks missing");
    }

    private static BsonCursor nextStage(BsonCursor stages) {
        require(stages.next(), "projection missing");
        return Encoded.only(stages);
    }

    private static BsonCursor option(BsonCursor stage, String name) {
        return Encoded.field(Encoded.document(stage), name);
    }
}

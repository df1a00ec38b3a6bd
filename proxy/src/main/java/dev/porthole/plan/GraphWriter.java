package dev.porthole.plan;

import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;
import static dev.porthole.view.CollectionView.GRAPH_RESULT;

import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.query.Stage;
import dev.porthole.view.CollectionView;
import dev.porthole.view.HiddenTraces;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * Writes a {@code $graphLookup}, which takes no pipeline and so brings in whole stored documents. The caller's document
 * is set aside for the moment, so that the very next stage can project them whatever else it holds.
 */
final class GraphWriter {
    private static final String ROW = "row";
    private static final String DEPTH = "__portholeDepth";

    private GraphWriter() {}

    static void write(Planner planner, Stage.Graph graph, BsonArray stages) {
        CollectionView source = graph.read().view();
        requireSearchable(planner, graph);
        BsonDocument options = graph.options().clone();
        options.computeIfPresent(
                "restrictSearchWithMatch", (key, filter) -> planner.safeFromSparseIndexes(filter.asDocument()));
        if (source.rules.requireIndex()) {
            Constraints constraints = new Constraints();
            constraints.add(options.getString("connectToField").getValue(), Constraints.Bound.RANGE);
            IndexRequirement.check(graph.read(), new IndexUse(planner.server.of(graph.read()), constraints));
        }
        options.append("startWith", text("$start")).append("as", text(GRAPH_RESULT));
        BsonDocument projection = doc(Bson.ID, Bson.ZERO).append(ROW, Bson.ONE);
        source.readable.forEach(path -> projection.put(GRAPH_RESULT + "." + path, Bson.ONE));
        BsonValue found = text("$" + GRAPH_RESULT);
        if (graph.depthField() != null) {
            // Under the caller's name, the depth would take the place of a hidden field of that name, and so show it.
            options.put("depthField", text(DEPTH));
            projection.put(GRAPH_RESULT + "." + DEPTH, Bson.ONE);
            BsonValue rest = doc("$unsetField", doc("field", text(DEPTH)).append("input", text("$$node")));
            BsonValue depth = doc(graph.depthField(), text("$$node." + DEPTH));
            found = Bson.map(found, "node", Bson.call("$mergeObjects", rest, depth));
        }
        Deployment deployment = planner.server.deployment();
        found = planner.bounds.isCollated()
                ? SortedArray.withoutTies(found, deployment)
                : SortedArray.of(found, deployment);
        stages.add(doc("$replaceWith", doc(ROW, text("$$ROOT")).append("start", graph.startWith())));
        stages.add(doc("$graphLookup", options));
        stages.add(doc("$project", projection));
        if (!source.rules.masks().isEmpty()) {
            stages.add(source.graphMasks);
        }
        stages.addAll(HiddenTraces.removalFromGraph(source));
        stages.add(doc("$addFields", doc(ROW + "." + graph.as(), found)));
        stages.add(doc("$replaceWith", text("$" + ROW)));
    }

    private static void requireSearchable(Planner planner, Stage.Graph graph) {
        String obstacle =
                planner.exposureOf(graph.read()).obstacleToGraph(graph.options(), planner.server.deployment());
        if (obstacle != null) {
            throw new Refusal(
                    graph.read().at,
                    "$graphLookup cannot search "
                            + Names.quote(graph.read().view().namespace().collection()) + obstacle
                            + ". Use one $lookup for each level.");
        }
    }
}

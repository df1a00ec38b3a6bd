package dev.porthole.guard;

import static dev.porthole.command.Bounds.GRAPH_RESULT;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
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

    static void write(Rewrite rewrite, Step.Graph graph, BsonArray stages) {
        Source source = graph.read().source();
        requireSearchable(rewrite, graph);
        BsonDocument options = graph.options().clone();
        options.computeIfPresent(
                "restrictSearchWithMatch", (key, filter) -> rewrite.safeFromSparseIndexes(filter.asDocument()));
        if (source.rules.requireIndex()) {
            Constraints constraints = new Constraints();
            constraints.add(options.getString("connectToField").getValue(), Constraints.Bound.RANGE);
            IndexRequirement.check(graph.read(), rewrite.factsOf(graph.read()), constraints, false);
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
        found = rewrite.sorted(found);
        stages.add(doc("$replaceWith", doc(ROW, text("$$ROOT")).append("start", graph.startWith())));
        stages.add(doc("$graphLookup", options));
        stages.add(doc("$project", projection));
        if (!source.rules.masks().isEmpty()) {
            stages.add(graph.read().scoped.exposure().graphMasks());
        }
        if (source.hasParts) {
            HiddenTraces.closeGaps(
                    source.readable.stream()
                            .filter(path -> path.indexOf('.') >= 0)
                            .map(path -> GRAPH_RESULT + "." + path)
                            .toList(),
                    stages);
        }
        stages.add(doc("$addFields", doc(ROW + "." + graph.as(), found)));
        stages.add(doc("$replaceWith", text("$" + ROW)));
    }

    /** The search runs on stored documents, where neither a projection nor a barrier can come before it. */
    private static void requireSearchable(Rewrite rewrite, Step.Graph graph) {
        Source source = graph.read().source();
        CollectionFacts facts = rewrite.factsOf(graph.read());
        BsonDocument restriction = graph.options().getDocument("restrictSearchWithMatch", new BsonDocument());
        String obstacle;
        // It keeps one row for each _id. Hidden data would choose among those that share one, or show that they do.
        if (facts.ids == CollectionFacts.Ids.MAY_REPEAT) {
            obstacle = ", a time series or a view whose _id may repeat";
        } else if (rewrite.isSharded() && facts.ids != CollectionFacts.Ids.DISTINCT && !source.showsWhole(Bson.ID)) {
            obstacle = ", whose _id is not readable, and may repeat across shards";
        } else if (graph.searchesInPart() && rewrite.matchesNullThroughScalars()) {
            obstacle = " by a connectToField whose parent is only partly readable";
        } else if (rewrite.scanFaultsOf(graph.read())
                .affectPath(graph.options().getString("connectToField").getValue())) {
            obstacle = " by a connectToField with an array position, which a wildcard index would answer wrongly";
        } else if (rewrite.scanFaultsOf(graph.read()).affect(restriction)) {
            obstacle = " with this restrictSearchWithMatch, which MongoDB would answer wrongly there";
        } else {
            return;
        }
        throw new Refusal(
                graph.read().at,
                "$graphLookup cannot search " + Names.quote(source.namespace().collection()) + obstacle
                        + ". Use one $lookup for each level.");
    }
}

package dev.porthole.gate;

import static dev.porthole.gate.Encoded.require;

import dev.porthole.catalog.SparseRanges;
import dev.porthole.command.Bson;
import dev.porthole.hazard.Harmless;
import dev.porthole.hazard.PartlyVisible;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Follows a pipeline, and requires a barrier before any stage that must not meet a stored document. */
public final class Barrier {
    /** The optimiser moves no filter across a limit. This one cuts nothing; the largest int64 overflows on mongos. */
    public static final long CUTS_NOTHING = 1L << 53;

    private static final Set<String> TOTAL_ACCUMULATORS =
            Set.of("$sum", "$avg", "$count", "$min", "$max", "$first", "$last", "$push", "$addToSet");

    /** The reads to whose scans MongoDB could still move a filter. */
    private final List<Exposure> reachable = new ArrayList<>();

    private PartlyVisible parts = PartlyVisible.NONE;

    /** MongoDB moves stages into the unpacking of a time series, and a sample there passes over the scope. */
    private boolean unpacks;

    /** A filter that joins the scan of a hinted index can change its bounds, and so its order. */
    private boolean followsHint;

    /** At the head of a branch of {@code $facet}, out of which nothing is moved. */
    Barrier() {}

    Barrier(Exposure read, boolean projects, boolean followsHint) {
        this.followsHint = followsHint;
        reachable.add(read);
        parts = read.view().parts;
        unpacks = projects && read.facts().maybeSeries();
    }

    /** For the caller's conditions beside the scope. */
    static void verifyBesideScope(BsonDocument filter, Exposure read) {
        require(filter.isEmpty() || !read.view().scopeMayThrow, "a filter beside a scope that can throw");
        require(new Harmless(read.view().parts).filter(filter), "a hazard before the barrier");
        require(
                !read.faults().affect(filter) && avoidsSparseIndexes(filter, read),
                "a filter that a scan may answer wrongly");
    }

    void pass(String stage, BsonValue body) {
        if (reachable.isEmpty()) {
            return;
        } else if (stage.equals("$limit")) {
            reachable.clear();
            parts = PartlyVisible.NONE;
            unpacks = false;
            followsHint = false;
            return;
        }
        require(
                stage.equals("$skip")
                        || (!unpacks && reachable.stream().noneMatch(read -> read.view().scopeMayThrow))
                        || stage.equals("$unwind"),
                "barrier missing");
        if (stage.equals("$match")) {
            require(!followsHint, "a filter that may join a hinted scan");
            BsonDocument filter = body.asDocument();
            require(
                    reachable.stream()
                            .allMatch(read -> !read.faults().affectLater(filter) && avoidsSparseIndexes(filter, read)),
                    "a filter that a scan may answer wrongly");
        }
        if (reachable.stream().anyMatch(Exposure::needsBarrier)) {
            require(isHarmless(stage, body), "a hazard before the barrier");
            forgetReplaced(stage, body);
        }
    }

    /** MongoDB moves a later filter into a joined pipeline, up to that pipeline's last barrier. */
    void join(Barrier joined, @Nullable String as) {
        reachable.addAll(joined.reachable);
        parts = as == null ? parts.and(joined.parts, "") : parts.without(as).and(joined.parts, as + ".");
    }

    private static boolean avoidsSparseIndexes(BsonDocument filter, Exposure read) {
        return !read.facts().maybeSparse()
                || SparseRanges.keptFromIndexes(filter).equals(filter);
    }

    private boolean isHarmless(String stage, BsonValue body) {
        Harmless harmless = new Harmless(parts);
        return switch (stage) {
            // Pipelines within a stage are judged by themselves.
            case "$skip", "$sample", "$unwind", "$unset", "$count", "$unionWith", "$facet" -> true;
            case "$match" -> harmless.filter(body.asDocument());
            case "$sort" -> body.asDocument().keySet().stream().noneMatch(parts::isAtOrBeneathOne);
            case "$redact" -> body.equals(Bson.text("$$KEEP"));
            case "$project", "$addFields", "$lookup" ->
                body.asDocument().containsKey(Order.TIE)
                        ? Order.isTieBreak(body.asDocument())
                        : harmless.expression(body);
            case "$group" ->
                body.asDocument().entrySet().stream()
                        .allMatch(field -> field.getKey().equals(Bson.ID)
                                ? harmless.expression(field.getValue())
                                : TOTAL_ACCUMULATORS.containsAll(
                                                field.getValue().asDocument().keySet())
                                        && field.getValue().asDocument().values().stream()
                                                .allMatch(harmless::expression));
            default -> false;
        };
    }

    private void forgetReplaced(String stage, BsonValue body) {
        switch (stage) {
            case "$group", "$count", "$facet" -> parts = PartlyVisible.NONE;
            case "$project", "$addFields" ->
                body.asDocument().forEach((path, value) -> {
                    boolean keeps = (value.isDocument() && !Bson.isOperator(value))
                            || (stage.equals("$project") && (value.isNumber() || value.isBoolean()));
                    parts = keeps ? parts : parts.without(path);
                });
            default -> {}
        }
    }
}

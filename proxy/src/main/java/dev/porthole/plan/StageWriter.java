package dev.porthole.plan;

import static dev.porthole.command.Bson.ID;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import dev.porthole.gate.Barrier;
import dev.porthole.gate.Order;
import dev.porthole.hazard.ComputedNumbers;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Flow;
import dev.porthole.query.Stage.Hazard;
import dev.porthole.query.Stage.Identity;
import dev.porthole.view.CollectionView;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonValue;

/** Writes the stages that follow a projection, with the barriers and the tie-breaks that they need. */
final class StageWriter {
    static final BsonDocument BARRIER = doc("$limit", new BsonInt64(Barrier.CUTS_NOTHING));

    /** Changes nothing, but keeps the barrier from becoming the scan's own limit, which MongoDB reads ahead towards. */
    private static final BsonDocument NO_READ_AHEAD = doc("$redact", text("$$KEEP"));

    private final Planner planner;
    private final BsonArray written;

    /** Whether the optimiser could still move a stage from here to where it would meet stored documents. */
    private boolean exposed;

    /** The later filters of enclosing pipelines, from which MongoDB may move them into a join. */
    private final List<BsonDocument> outside;

    StageWriter(Planner planner, BsonArray written, boolean exposed, List<BsonDocument> outside) {
        this.planner = planner;
        this.written = written;
        this.exposed = exposed;
        this.outside = outside;
    }

    void barrier() {
        written.add(BARRIER);
        exposed = false;
    }

    void write(List<Stage> stages, ComputedNumbers atStart, Stage.Order atEnd) {
        List<Stage.Order> needs = planner.needs.along(stages, atStart, atEnd);
        for (int i = 0; i < stages.size(); i++) {
            List<Stage> rest = stages.subList(i, stages.size());
            Stage.Order after = needs.get(i + 1);
            if (rest.getFirst() instanceof Stage.Match match) {
                match(match, false);
                // MongoDB would filter first, and the order of its scan would then choose the document that fails.
                exposed |= planner.needs.fixErrors() && match.hazard() == Hazard.THROWS && sortsAfterLastBarrier();
            }
            guard(rest);
            switch (rest.getFirst()) {
                case Stage.Match match -> match(match, true);
                case Stage.Plain plain -> plain(plain);
                case Stage.Keep keep -> written.add(doc("$project", CollectionView.projectionOf(keep.paths())));
                case Stage.Sort sort -> sort(sort.keys(), sort.identity(), after);
                case Stage.Group group -> group(group, after);
                case Stage.Graph graph -> GraphWriter.write(planner, graph, written);
                case Stage.Facet facet ->
                    facet(facet, OrderNeeds.numbersAlong(stages, atStart).get(i));
                case Stage.Join join -> join(join, rest, after);
            }
        }
    }

    private boolean sortsAfterLastBarrier() {
        return written.subList(written.lastIndexOf(BARRIER) + 1, written.size()).stream()
                .anyMatch(stage -> stage.asDocument().containsKey("$sort"));
    }

    private void guard(List<Stage> rest) {
        if (exposed
                && (rest.getFirst().hazard() != Hazard.NONE
                        || rest.getFirst() instanceof Stage.Graph
                        || JoinWriter.rechecks(rest.getFirst(), planner))) {
            if (filtersOnItsWayToALimit(rest)) {
                written.add(NO_READ_AHEAD);
            }
            barrier();
        }
    }

    /** Where nothing comes between, the later limit takes the barrier's place by itself. */
    private static boolean filtersOnItsWayToALimit(List<Stage> rest) {
        boolean filters = false;
        for (Stage stage : rest) {
            Flow flow = stage.flow();
            if (flow == Flow.SLICE) {
                return filters;
            } else if (flow != Flow.EACH && flow != Flow.FILTER) {
                return false;
            }
            filters |= flow == Flow.FILTER
                    || (stage instanceof Stage.Plain plain && plain.name().equals("$unwind"));
        }
        return filters;
    }

    private void match(Stage.Match match, boolean hazardous) {
        List<Stage.Condition> conditions = match.conditions().stream()
                .filter(condition -> !condition.aheadOnly() && (condition.hazard() != Hazard.NONE) == hazardous)
                .toList();
        if (!conditions.isEmpty()) {
            written.add(doc("$match", planner.safeFromSparseIndexes(Stage.Condition.all(conditions))));
        }
    }

    private void plain(Stage.Plain plain) {
        // Otherwise the stage's own sort would replace the one that fixes the order of its ties.
        if (plain.flow() == Flow.WINDOW
                && (written.isEmpty() || !written.getLast().equals(BARRIER))) {
            barrier();
        }
        written.add(plain.stage());
        orderSets(plain.sets());
    }

    private void group(Stage.Group group, Stage.Order after) {
        written.add(group.stage());
        orderSets(group.sets());
        Identity orderBy = group.orderBy();
        if (after != Stage.Order.ANY && orderBy != null) {
            sort(new BsonDocument(), orderBy, after);
        }
    }

    private void sort(BsonDocument keys, Identity identity, Stage.Order after) {
        if (after == Stage.Order.ANY || (identity == Identity.ID && keys.containsKey(ID))) {
            // A sort without keys is there only to settle ties.
            if (!keys.isEmpty()) {
                written.add(doc("$sort", keys));
            }
        } else if (identity == Identity.ID) {
            written.add(doc("$sort", keys.clone().append(ID, Bson.ONE)));
        } else {
            BsonValue content = planner.needs.collated() ? Order.BY_CONTENT_AND_HASH : Order.BY_CONTENT;
            written.add(
                    doc("$addFields", doc(Order.TIE, identity == Identity.CONTENT ? content : Order.BY_WRAPPED_ID)));
            written.add(doc("$sort", keys.clone().append(Order.TIE, Bson.ONE)));
            written.add(doc("$unset", text(Order.TIE)));
        }
    }

    /** A set comes in the order of a hash table, which would shuffle the pages of anything unwound from it. */
    private void orderSets(List<String> fields) {
        if (!fields.isEmpty()) {
            if (exposed) {
                barrier();
            }
            BsonDocument ordered = new BsonDocument();
            fields.forEach(field -> ordered.put(field, SortedArray.of(text("$" + field), planner.server.deployment())));
            written.add(doc("$addFields", ordered));
        }
    }

    private void facet(Stage.Facet facet, ComputedNumbers numbers) {
        BsonDocument branches = new BsonDocument();
        facet.branches().forEach((name, stages) -> {
            BsonArray branch = new BsonArray();
            new StageWriter(planner, branch, false, List.of()).write(stages, numbers, Stage.Order.FIXED);
            branches.put(name, branch.isEmpty() ? Bson.list(BARRIER) : branch);
        });
        written.add(doc("$facet", branches));
    }

    private void join(Stage.Join join, List<Stage> rest, Stage.Order after) {
        List<BsonDocument> later = new ArrayList<>(outside);
        later.addAll(Stage.freeFilters(rest));
        written.add(JoinWriter.write(planner, join, rest.size() > 1 ? rest.get(1) : null, after, later));
        // MongoDB moves a later $match into the joined pipeline, where it would meet that collection's scope.
        exposed = true;
    }
}

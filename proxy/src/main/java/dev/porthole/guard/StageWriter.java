package dev.porthole.guard;

import static dev.porthole.guard.Bson.ID;
import static dev.porthole.guard.Bson.doc;
import static dev.porthole.guard.Bson.text;

import dev.porthole.guard.Step.Condition;
import dev.porthole.guard.Step.Flow;
import dev.porthole.guard.Step.Hazard;
import dev.porthole.guard.Step.Order;
import dev.porthole.guard.Stream.Identity;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;

/** Writes the steps that follow a projection, with the barriers and the tie-breaks that they need. */
final class StageWriter {
    /** The optimiser moves no filter across a limit. This one cuts nothing; the largest int64 overflows on mongos. */
    static final BsonDocument BARRIER = doc("$limit", new BsonInt64(1L << 53));

    private static final String TIE = "__portholeTie";

    private final Rewrite rewrite;
    private final BsonArray stages;

    /** Whether the optimiser could still move a stage from here to where it would meet stored documents. */
    private boolean exposed;

    StageWriter(Rewrite rewrite, BsonArray stages, boolean exposed) {
        this.rewrite = rewrite;
        this.stages = stages;
        this.exposed = exposed;
    }

    void barrier() {
        stages.add(BARRIER);
        exposed = false;
    }

    void write(List<Step> steps, Order atEnd) {
        List<Order> needs = rewrite.needs().along(steps, atEnd);
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            if (step instanceof Step.Match match) {
                match(match, false);
                guard(match.hazard());
                match(match, true);
            } else {
                guard(step.hazard());
                write(step, needs.get(i + 1));
            }
        }
    }

    private void guard(Hazard hazard) {
        if (exposed && hazard != Hazard.NONE) {
            barrier();
        }
    }

    private void match(Step.Match match, boolean hazardous) {
        List<BsonDocument> filters = match.conditions().stream()
                .filter(condition -> (condition.hazard() != Hazard.NONE) == hazardous)
                .map(Condition::filter)
                .toList();
        if (!filters.isEmpty()) {
            stages.add(doc("$match", Bson.all(filters)));
        }
    }

    private void write(Step step, Order after) {
        if (step instanceof Step.Plain plain) {
            plain(plain);
        } else if (step instanceof Step.Keep keep) {
            stages.add(doc("$project", Source.projectionOf(keep.paths())));
        } else if (step instanceof Step.Sort sort) {
            sort(sort.keys(), sort.identity(), after);
        } else if (step instanceof Step.Group group) {
            stages.add(group.stage());
            orderSets(group.sets());
            if (after != Order.ANY && group.orderBy() != null) {
                sort(new BsonDocument(), group.orderBy(), after);
            }
        } else if (step instanceof Step.Join join) {
            join(join, after);
        } else if (step instanceof Step.Graph graph) {
            GraphWriter.write(rewrite, graph, stages);
        } else if (step instanceof Step.Facet facet) {
            BsonDocument branches = new BsonDocument();
            facet.branches().forEach((name, steps) -> {
                BsonArray branch = new BsonArray();
                new StageWriter(rewrite, branch, false).write(steps, Order.FIXED);
                branches.put(name, branch.isEmpty() ? Bson.list(BARRIER) : branch);
            });
            stages.add(doc("$facet", branches));
        }
    }

    private void plain(Step.Plain plain) {
        // Otherwise the stage's own sort would replace the one that fixes the order of its ties.
        if (plain.flow() == Flow.WINDOW
                && (stages.isEmpty() || !stages.get(stages.size() - 1).equals(BARRIER))) {
            barrier();
        }
        stages.add(plain.stage());
        orderSets(plain.sets());
    }

    private void sort(BsonDocument keys, Identity identity, Order after) {
        if (after == Order.ANY || (identity == Identity.ID && keys.containsKey(ID))) {
            stages.add(doc("$sort", keys));
        } else if (identity == Identity.ID) {
            stages.add(doc("$sort", keys.clone().append(ID, Bson.ONE)));
        } else {
            stages.add(doc(
                    "$addFields", doc(TIE, identity == Identity.CONTENT ? text("$$ROOT") : doc(ID, text("$_id")))));
            stages.add(doc("$sort", keys.clone().append(TIE, Bson.ONE)));
            stages.add(doc("$unset", text(TIE)));
        }
    }

    /** A set comes in the order of a hash table, which would shuffle the pages of anything unwound from it. */
    private void orderSets(List<String> fields) {
        if (!fields.isEmpty()) {
            BsonDocument ordered = new BsonDocument();
            for (String field : fields) {
                BsonString set = text("$" + field);
                ordered.put(field, rewrite.canSortArrays() ? Rewrite.sorted(set) : Bson.call("$setUnion", set));
            }
            stages.add(doc("$addFields", ordered));
        }
    }

    private void join(Step.Join join, Order after) {
        BsonDocument options = join.options().clone();
        String joinedBy = options.isString("foreignField")
                ? options.getString("foreignField").getValue()
                : null;
        Order needed = join.name().equals("$lookup") ? Order.FIXED : after;
        options.put("pipeline", new ReadWriter(rewrite, join.read()).joined(needed, joinedBy));
        stages.add(doc(join.name(), options));
        // MongoDB moves a later $match into the joined pipeline, where it would meet that collection's scope.
        exposed = true;
    }
}

package dev.porthole.guard;

import static dev.porthole.command.Bson.ID;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import dev.porthole.command.Refusal;
import dev.porthole.guard.Step.Condition;
import dev.porthole.guard.Step.Flow;
import dev.porthole.guard.Step.Hazard;
import dev.porthole.guard.Step.Order;
import dev.porthole.guard.Stream.Identity;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;

/** Writes the steps that follow a projection, with the barriers and the tie-breaks that they need. */
final class StageWriter {
    /** The optimiser moves no filter across a limit. This one cuts nothing; the largest int64 overflows on mongos. */
    static final BsonDocument BARRIER = doc("$limit", new BsonInt64(1L << 53));

    /** Changes nothing, but keeps the barrier from becoming the scan's own limit, which MongoDB reads ahead towards. */
    private static final BsonDocument NO_READ_AHEAD = doc("$redact", text("$$KEEP"));

    private static final String TIE = "__portholeTie";

    private final Rewrite rewrite;
    private final BsonArray stages;

    /** Whether the optimiser could still move a stage from here to where it would meet stored documents. */
    private boolean exposed;

    /** The later filters of enclosing pipelines, from which MongoDB may move them into a join. */
    private final List<BsonDocument> outside;

    private final boolean idIsUnique;

    StageWriter(Rewrite rewrite, BsonArray stages, boolean exposed, List<BsonDocument> outside, boolean idIsUnique) {
        this.idIsUnique = idIsUnique;
        this.outside = outside;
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
            List<Step> rest = steps.subList(i, steps.size());
            if (step instanceof Step.Match match) {
                match(match, false);
                // MongoDB would filter first, and the order of its scan would then choose the document that fails.
                exposed |= rewrite.needs().fixErrors() && match.hazard() == Hazard.THROWS && sortsAfterLastBarrier();
                guard(rest);
                match(match, true);
            } else if (step instanceof Step.Join join) {
                guard(rest);
                List<BsonDocument> later = new ArrayList<>(outside);
                later.addAll(Step.freeFilters(rest));
                join(join, needs.get(i + 1), later);
            } else {
                guard(rest);
                write(step, needs.get(i + 1));
            }
        }
    }

    private boolean sortsAfterLastBarrier() {
        return stages.subList(stages.lastIndexOf(BARRIER) + 1, stages.size()).stream()
                .anyMatch(stage -> stage.asDocument().containsKey("$sort"));
    }

    private void guard(List<Step> rest) {
        if (exposed && rest.get(0).hazard() != Hazard.NONE) {
            if (filtersOnItsWayToALimit(rest)) {
                stages.add(NO_READ_AHEAD);
            }
            barrier();
        }
    }

    /** Where nothing comes between, the later limit takes the barrier's place by itself. */
    private static boolean filtersOnItsWayToALimit(List<Step> rest) {
        boolean filters = false;
        for (Step step : rest) {
            Flow flow = step.flow();
            if (flow == Flow.SLICE) {
                return filters;
            } else if (flow != Flow.EACH && flow != Flow.FILTER) {
                return false;
            }
            filters |= flow == Flow.FILTER
                    || (step instanceof Step.Plain plain && plain.stage().containsKey("$unwind"));
        }
        return filters;
    }

    private void match(Step.Match match, boolean hazardous) {
        List<Condition> conditions = match.conditions().stream()
                .filter(condition -> (condition.hazard() != Hazard.NONE) == hazardous)
                .toList();
        if (!conditions.isEmpty()) {
            stages.add(doc("$match", rewrite.safeFromSparseIndexes(Condition.all(conditions))));
        }
    }

    private void write(Step step, Order after) {
        if (step instanceof Step.Plain plain) {
            plain(plain);
        } else if (step instanceof Step.Keep keep) {
            stages.add(doc("$project", Source.projectionOf(keep.paths())));
        } else if (step instanceof Step.Sort sort) {
            sort(sort.keys(), idIsUnique ? sort.identity() : Identity.CONTENT, after);
        } else if (step instanceof Step.Group group) {
            stages.add(group.stage());
            orderSets(group.sets());
            if (after != Order.ANY && group.orderBy() != null) {
                sort(new BsonDocument(), group.orderBy(), after);
            }
        } else if (step instanceof Step.Graph graph) {
            GraphWriter.write(rewrite, graph, stages);
        } else if (step instanceof Step.Facet facet) {
            BsonDocument branches = new BsonDocument();
            facet.branches().forEach((name, steps) -> {
                BsonArray branch = new BsonArray();
                new StageWriter(rewrite, branch, false, List.of(), idIsUnique).write(steps, Order.FIXED);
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
            // A sort without keys is there only to settle ties.
            if (!keys.isEmpty()) {
                stages.add(doc("$sort", keys));
            }
        } else if (identity == Identity.ID) {
            stages.add(doc("$sort", keys.clone().append(ID, Bson.ONE)));
        } else {
            stages.add(doc("$addFields", doc(TIE, identity == Identity.CONTENT ? content() : doc(ID, text("$_id")))));
            stages.add(doc("$sort", keys.clone().append(TIE, Bson.ONE)));
            stages.add(doc("$unset", text(TIE)));
        }
    }

    /** Under a collation, contents that differ only in case would tie, but their hashes do not. */
    private BsonValue content() {
        BsonString root = text("$$ROOT");
        return rewrite.needs().collated() ? doc("content", root).append("hash", doc("$toHashedIndexKey", root)) : root;
    }

    /** A set comes in the order of a hash table, which would shuffle the pages of anything unwound from it. */
    private void orderSets(List<String> fields) {
        if (!fields.isEmpty()) {
            BsonDocument ordered = new BsonDocument();
            for (String field : fields) {
                BsonString set = text("$" + field);
                ordered.put(field, rewrite.sorted(set));
            }
            stages.add(doc("$addFields", ordered));
        }
    }

    private static boolean holdsFacet(List<Step> steps) {
        return steps.stream()
                .anyMatch(step -> step instanceof Step.Facet
                        || (step instanceof Step.Join join && holdsFacet(join.read().steps)));
    }

    private void join(Step.Join join, Order after, List<BsonDocument> laterFilters) {
        BsonDocument options = join.options().clone();
        String joinedBy = options.isString("foreignField")
                ? options.getString("foreignField").getValue()
                : null;
        boolean isLookup = join.name().equals("$lookup");
        // MongoDB 5.0 crashes when it caches such a pipeline.
        if (isLookup && !rewrite.canFacetInLookup() && holdsFacet(join.read().steps)) {
            throw new Refusal(
                    join.read().at,
                    "$facet inside $lookup needs MongoDB 7.0. Use one $lookup for each of its pipelines.");
        }
        ReadWriter joined = new ReadWriter(
                rewrite, join.read(), isLookup ? Ordering.Role.LOOKUP : Ordering.Role.UNION, laterFilters);
        JoinRecheck recheck = join.recheck();
        if (recheck != null && rewrite.mayMatchNullThroughScalars()) {
            joined.startWith(recheck.addTo(options));
        }
        options.put("pipeline", joined.joined(isLookup ? Order.FIXED : after, joinedBy));
        stages.add(doc(join.name(), options));
        // MongoDB moves a later $match into the joined pipeline, where it would meet that collection's scope.
        exposed = true;
    }
}

package dev.porthole.guard;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.Refusal;
import dev.porthole.guard.Ordering.Choice;
import dev.porthole.guard.Step.Condition;
import dev.porthole.guard.Step.Hazard;
import dev.porthole.guard.Step.Order;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Writes one collection read. Its plain form is right by construction: the scope, the projection, the masks, a barrier,
 * and then the caller's stages. Harmless filters and sorts move ahead of the projection, where indexes can serve them.
 */
final class ReadWriter {
    /** @param narrowed whether the leading filter confines some field to a range, and so cannot hold for everything */
    record Written(
            BsonArray stages,
            @Nullable BsonDocument hint,
            @Nullable BsonDocument sortInDoubt,
            boolean narrowed) {}

    private final Rewrite rewrite;
    private final Read read;
    private final Source source;
    private final CollectionFacts facts;
    private final Constraints constraints = new Constraints();
    private final List<Step> steps = new ArrayList<>();
    private final BsonArray stages = new BsonArray();

    /** False where a filter beside the scope would decide whether the scope fails on a hidden document. */
    private final boolean mayMove;

    private final Source.Scoped scoped;
    private final ScanFaults scanFaults;

    /** Whether even the scope must wait behind a barrier. */
    private final boolean scansAll;

    private @Nullable BsonDocument sortInDoubt;

    private final Ordering.Role role;

    /** The later filters of enclosing pipelines, from which MongoDB may move them into this one. */
    private final List<BsonDocument> outside;

    ReadWriter(Rewrite rewrite, Read read, Ordering.Role role, List<BsonDocument> outside) {
        this.role = role;
        this.outside = outside;
        this.rewrite = rewrite;
        this.read = read;
        this.source = read.source();
        this.facts = rewrite.factsOf(read);
        this.scoped = rewrite.scopeOf(read);
        this.scanFaults = rewrite.scanFaultsOf(read);
        this.scansAll = scanFaults.affect(scoped.scope());
        this.mayMove = !source.scopeMayThrow;
    }

    /** Puts a step ahead of the caller's. */
    void startWith(Step step) {
        steps.add(step);
    }

    Written first() {
        return write(Order.FIXED, false);
    }

    /** @param joinedBy the field that MongoDB will match before these stages, if any */
    BsonArray joined(Order atEnd, @Nullable String joinedBy) {
        if (joinedBy != null && scanFaults.misjudgesBuckets()) {
            throw new Refusal(
                    read.at,
                    "Before MongoDB 6.0, a time series cannot be joined by foreignField. Use let, and a pipeline that matches by $expr.");
        } else if (joinedBy != null && scanFaults.affectPath(joinedBy)) {
            throw new Refusal(
                    read.at,
                    "A foreignField with an array position would miss rows under a wildcard index, which this collection may have. Use let, and a pipeline that matches by $expr with $arrayElemAt.");
        } else if (joinedBy != null) {
            constraints.add(joinedBy, Constraints.Bound.RANGE);
        }
        return write(atEnd, joinedBy != null).stages();
    }

    private Written write(Order atEnd, boolean filtered) {
        if (scansAll) {
            stages.add(StageWriter.BARRIER);
        }
        boolean moved = writeMatch();
        boolean needsBarrier = !scoped.scope().isEmpty() || source.hasParts;
        // With no barrier, MongoDB moves hazardous filters too.
        if (!outside.isEmpty()
                || (needsBarrier
                        ? !Step.freeFilters(steps).isEmpty()
                        : steps.stream().anyMatch(Step.Match.class::isInstance))) {
            constraints.markIncomplete();
        }
        Ordering ordering = new Ordering(read, facts, constraints, rewrite.circumstances(), role);
        Read.Shortcut shortcut = read.shortcut;
        if (shortcut != null
                && mayMove
                && !(steps.get(0) instanceof Step.Match)
                && ordering.listsValuesOf(shortcut.path())) {
            steps.clear();
            steps.addAll(shortcut.steps());
        }
        Choice choice = chooseOrder(ordering, atEnd);
        if (source.rules.requireIndex()) {
            boolean stopsEarly = !moved
                    && !filtered
                    && choice.streams()
                    && IndexRequirement.takesFirstRows(
                            steps, role == Ordering.Role.FIRST ? rewrite.pageEnd() : Long.MAX_VALUE);
            IndexRequirement.check(read, facts, scansAll ? new Constraints() : constraints, stopsEarly);
        }
        if (choice.sort() != null) {
            stages.add(doc("$sort", choice.sort()));
        }
        boolean projects = writeProjection();
        StageWriter writer = new StageWriter(rewrite, stages, needsBarrier, outside, facts.idIsUnique);
        // MongoDB moves stages into the unpacking of a time series, and a $sample there passes over the scope.
        if (barsAllSteps() || (projects && facts.maybeSeries && !steps.isEmpty())) {
            writer.barrier();
        }
        writer.write(steps, atEnd);
        return new Written(stages, choice.hint(), sortInDoubt, constraints.isServedBy(path -> true));
    }

    /** Whether the projection and a barrier must come before every step, however harmless. */
    private boolean barsAllSteps() {
        return !mayMove
                || outside.stream().anyMatch(scanFaults::affectLater)
                || Step.conditions(steps).map(Condition::filter).anyMatch(scanFaults::affectLater);
    }

    /** Writes the scope with the conditions that may stand beside it, and tells whether there were any. */
    private boolean writeMatch() {
        List<BsonDocument> moved = new ArrayList<>();
        for (Step step : read.steps) {
            if (step instanceof Step.Match match) {
                List<Condition> left = new ArrayList<>();
                for (Condition condition : match.conditions()) {
                    if (mayMove && condition.movable() && !scanFaults.affect(condition.filter())) {
                        moved.add(rewrite.safeFromSparseIndexes(condition.filter()));
                    } else if (!condition.aheadOnly()) {
                        left.add(condition);
                    }
                }
                if (!left.isEmpty()) {
                    steps.add(new Step.Match(left));
                }
            } else {
                steps.add(step);
            }
        }
        constraints.add(scoped.scope());
        moved.forEach(constraints::add);
        BsonDocument scope = scoped.exposure().scope();
        if (!scoped.scope().isEmpty()) {
            stages.add(doc("$match", moved.isEmpty() ? scope : Bson.call("$and", scope, Bson.all(moved))));
        } else if (!moved.isEmpty()) {
            stages.add(doc("$match", Bson.all(moved)));
        }
        return !moved.isEmpty();
    }

    /** Takes the caller's first sort ahead, unless it would then sort rows that a filter drops, with no index to help. */
    private Choice chooseOrder(Ordering ordering, Order atEnd) {
        if (!facts.idIsUnique) {
            boolean startsSorted = !steps.isEmpty() && steps.get(0) instanceof Step.Sort;
            if (!startsSorted
                    && (rewrite.needs().along(steps, atEnd).get(0) != Order.ANY
                            || steps.stream().anyMatch(Step.Sort.class::isInstance))) {
                steps.add(0, new Step.Sort(new BsonDocument(), Hazard.NONE, false, Stream.Identity.CONTENT));
            }
            return ordering.choose(null, Order.ANY);
        }
        boolean crossesWork = false;
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            if (step instanceof Step.Sort sort) {
                if (sort.movable() && mayMove) {
                    List<Step> rest = new ArrayList<>(steps);
                    rest.remove(i);
                    Choice ahead = ordering.choose(
                            sort.keys(), rewrite.needs().along(rest, atEnd).get(0));
                    sortInDoubt = ahead.inDoubt();
                    if (!crossesWork || ahead.streams()) {
                        steps.remove(i);
                        return ahead;
                    }
                }
                break;
            }
            crossesWork |= step instanceof Step.Match || step.hazard() != Hazard.NONE;
        }
        return ordering.choose(null, rewrite.needs().along(steps, atEnd).get(0));
    }

    /** False where a group that names all it reads stands in its place. */
    private boolean writeProjection() {
        Step next = steps.isEmpty() || barsAllSteps() ? null : steps.get(0);
        if (next instanceof Step.Group group && group.direct()) {
            return false;
        }
        int afterSlices = 0;
        while (afterSlices < steps.size() - 1 && steps.get(afterSlices).flow() == Step.Flow.SLICE) {
            afterSlices++;
        }
        if (next != null
                && steps.get(afterSlices) instanceof Step.Keep keep
                && keep.paths().stream().noneMatch(source::isMasked)) {
            steps.remove(afterSlices);
            Set<String> kept = source.readableWithin(keep.paths());
            stages.add(doc("$project", Source.projectionOf(kept)));
            removeTraces(kept);
            return true;
        }
        // A few fields can be read from an index alone, which holds null for a missing one.
        boolean needsAll = read.needsAllFields() || steps.stream().anyMatch(ReadWriter::tellsNullFromMissing);
        Set<String> fields = needsAll ? source.readable : read.fields();
        if (!needsAll && source.showsWhole(Bson.ID) && steps.stream().anyMatch(Step.Sort.class::isInstance)) {
            // A sort that stayed behind settles its ties by _id.
            fields.add(Bson.ID);
        }
        if (fields.isEmpty()) {
            // An empty projection would keep everything.
            fields = Set.of(source.rules.readable().get(0));
        }
        stages.add(doc("$project", needsAll ? source.projection : Source.projectionOf(fields)));
        if (!source.rules.masks().isEmpty() && fields.stream().anyMatch(source::isMasked)) {
            stages.add(scoped.exposure().masks());
        }
        removeTraces(fields);
        return true;
    }

    private static boolean tellsNullFromMissing(Step step) {
        return step instanceof Step.Match match
                && match.conditions().stream()
                        .anyMatch(condition -> condition.hazard() != Hazard.NONE
                                && (Bson.hasKey(condition.filter(), "$exists")
                                        || Bson.hasKey(condition.filter(), "$type")));
    }

    private void removeTraces(Set<String> projected) {
        if (!facts.idIsUnique || scansAll) {
            HiddenTraces.closeGaps(projected, stages);
        }
        if (facts.maybeSeries) {
            stages.add(doc("$replaceWith", HiddenTraces.inFixedOrder(source, projected)));
        }
    }
}

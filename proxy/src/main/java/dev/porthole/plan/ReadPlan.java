package dev.porthole.plan;

import dev.porthole.command.Bson;
import dev.porthole.gate.Exposure;
import dev.porthole.hazard.ComputedNumbers;
import dev.porthole.plan.GuardedCommand.Purpose;
import dev.porthole.query.Stage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * How one collection is read: {@code $match} the scope and the filters, order, {@code $project}, mask, and go on with the
 * stages.
 *
 * @param projected null where a group that names all it reads stands in place of the projection
 * @param barrierFirst whether a barrier comes before every stage, and not only before the first hazardous one
 * @param scout the sort keys whose values it is sent to find, with their number of rows, or null
 */
record ReadPlan(
        ReadSite site,
        List<BsonDocument> filters,
        ScanOrder order,
        @Nullable Set<String> projected,
        boolean barrierFirst,
        List<Stage> stages,
        Purpose purpose,
        @Nullable Scout scout) {
    record Scout(List<String> keys, long rows) {}

    /** Right by construction: nothing of the caller's meets a stored document, and no two rows tie. */
    static ReadPlan reference(ReadSite site, List<Stage> first) {
        Exposure exposure = site.exposure();
        List<Stage> stages = new ArrayList<>(first);
        stages.addAll(exposure.hasStoredIds() ? site.read().stages : tiesByContent(site.read().stages));
        return new ReadPlan(
                site,
                List.of(),
                exposure.ranksById() ? ScanOrder.BY_ID : ScanOrder.BY_CONTENT,
                exposure.view().readable,
                true,
                stages,
                Purpose.ANSWER,
                null);
    }

    /** Until a group gives them one, the rows of many a view have no {@code _id} of their own. */
    private static List<Stage> tiesByContent(List<Stage> stages) {
        List<Stage> changed = new ArrayList<>(stages);
        for (int i = 0; i < changed.size() && !(changed.get(i) instanceof Stage.Group); i++) {
            if (changed.get(i) instanceof Stage.Sort sort) {
                changed.set(i, new Stage.Sort(sort.keys(), sort.hazard(), sort.movable(), Stage.Identity.CONTENT));
            } else if (changed.get(i) instanceof Stage.Facet facet) {
                Map<String, List<Stage>> branches = new LinkedHashMap<>(facet.branches());
                branches.replaceAll((_, branch) -> tiesByContent(branch));
                changed.set(i, new Stage.Facet(branches, facet.hazard()));
            }
        }
        return changed;
    }

    Exposure exposure() {
        return site.exposure();
    }

    /** False where a filter beside the scope would decide whether the scope fails on a hidden document. */
    boolean mayMoveAhead() {
        return !exposure().view().scopeMayThrow;
    }

    /** What these stages need of the order in which they get the rows. */
    Stage.Order neededBy(List<Stage> others) {
        return site.planner()
                .needs
                .along(others, ComputedNumbers.NONE, site.atEnd())
                .getFirst();
    }

    /** What an index can do for the scan. */
    Constraints constraints() {
        Constraints constraints = new Constraints();
        if (!exposure().scansAll()) {
            constraints.addScope(exposure().caller().scope());
            filters.forEach(constraints::add);
            String joinedBy = site.joinedBy();
            if (joinedBy != null) {
                constraints.add(joinedBy, Constraints.Bound.RANGE);
            }
        }
        return constraints;
    }

    /** The filters among the stages that no barrier will hold. */
    Stream<BsonDocument> movableByMongoDb() {
        return Stage.conditions(stages)
                .filter(condition ->
                        condition.hazard() == Stage.Hazard.NONE || !exposure().needsBarrier())
                .map(Stage.Condition::filter);
    }

    ReadPlan withFilters(List<BsonDocument> others) {
        return new ReadPlan(site, others, order, projected, barrierFirst, stages, purpose, scout);
    }

    ReadPlan withOrder(ScanOrder other) {
        return new ReadPlan(site, filters, other, projected, barrierFirst, stages, purpose, scout);
    }

    ReadPlan withProjected(@Nullable Set<String> others) {
        return new ReadPlan(site, filters, order, others, barrierFirst, stages, purpose, scout);
    }

    ReadPlan withLateBarrier() {
        return new ReadPlan(site, filters, order, projected, false, stages, purpose, scout);
    }

    ReadPlan withStages(List<Stage> others) {
        return new ReadPlan(site, filters, order, projected, barrierFirst, others, purpose, scout);
    }

    ReadPlan withoutStage(int index) {
        List<Stage> others = new ArrayList<>(stages);
        others.remove(index);
        return withStages(others);
    }

    ReadPlan sentFor(Purpose other, @Nullable Scout keys) {
        return new ReadPlan(site, filters, order, projected, barrierFirst, stages, other, keys);
    }

    /**
     * Reads the rows that meet the condition first, and the others only if more are asked for.
     *
     * @param shared how many of the stages each part goes through by itself
     */
    ReadPlan splitBy(BsonDocument condition, int shared) {
        List<Stage> rest = new ArrayList<>(stages.subList(0, shared));
        rest.addFirst(new Stage.Match(Stream.concat(filters.stream(), Stream.of(Bson.call("$nor", condition)))
                .map(filter -> new Stage.Condition(filter, Stage.Hazard.NONE, true))
                .toList()));
        BsonDocument union =
                Bson.doc("coll", Bson.text(exposure().view().namespace().collection()));
        List<Stage> both = new ArrayList<>(stages);
        both.add(shared, new Stage.Join("$unionWith", union, site.read().with(rest), Stage.Hazard.NONE));
        return withFilters(Stream.concat(filters.stream(), Stream.of(condition)).toList())
                .withStages(both);
    }
}

package dev.porthole.plan;

import static dev.porthole.command.Bson.doc;

import dev.porthole.catalog.Index;
import dev.porthole.command.Bson;
import dev.porthole.gate.Exposure;
import dev.porthole.plan.GuardedCommand.Purpose;
import dev.porthole.query.Stage;
import dev.porthole.view.CollectionView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** Where the caller asks for no order, takes one in which MongoDB finds the first rows without reading the others. */
final class IndexOrder {
    private static final BsonDocument NATURAL = doc(Exposure.NATURAL, Bson.ONE);

    private IndexOrder() {}

    static ReadPlan apply(ReadPlan plan) {
        if (!plan.order().standIn() || !plan.site().isFirst() || plan.exposure().scansAll()) {
            return plan;
        }
        ReadPlan hinted = plan.site().mayHint() && plan.exposure().allowsHint(NATURAL, new BsonDocument(), false)
                ? byHint(plan)
                : null;
        return hinted == null ? byKeyOfRange(plan) : hinted;
    }

    private static @Nullable ReadPlan byHint(ReadPlan plan) {
        // MongoDB may move a later filter to the scan, where a hint would keep it from its index.
        IndexUse indexes = new IndexUse(plan);
        plan.movableByMongoDb().forEach(indexes.constraints()::add);
        if (!indexes.maySpareAScan()) {
            return inNaturalOrder(plan);
        }
        List<Index> hintable = hintable(plan, indexes);
        Index best = hintable.stream()
                .max(Comparator.comparingInt(indexes::narrowedKeys))
                .orElse(null);
        if (best != null && !indexes.hasRival(best)) {
            return inOrderOf(best, plan);
        }
        // Hidden data has a part in the pick, and must have none in the row that an error names.
        if (plan.site().planner().server.fixErrors()) {
            return null;
        }
        BsonDocument pick = plan.site().planner().server.plannersPick();
        if (pick == null && (best != null || (!indexes.facts().knowsAllIndexes() && gainsByNaturalOrder(plan)))) {
            return plan.sentFor(Purpose.PICK, null);
        } else if (NATURAL.equals(pick)) {
            return inNaturalOrder(plan);
        }
        Index picked = hintable.stream()
                .filter(index -> pick != null && index.hasKeys(pick))
                .findFirst()
                .orElse(null);
        return picked == null ? firstBranchFirst(plan) : inOrderOf(picked, plan);
    }

    private static List<Index> hintable(ReadPlan plan, IndexUse indexes) {
        BsonDocument filter = Bson.all(plan.filters());
        boolean isRepeated = plan.neededBy(plan.stages()) == Stage.Order.FIXED;
        // A barrier will keep these from a hinted scan.
        Constraints later = new Constraints();
        plan.movableByMongoDb().forEach(later::add);
        return indexes.facts().indexes().stream()
                .filter(index -> index.complete()
                        && index.paths().stream().allMatch(path -> later.on(path) == Constraints.Bound.FREE)
                        && indexes.narrowedKeys(index) > 0
                        && (!isRepeated || indexes.scansOneWay(index))
                        && plan.exposure().allowsHint(index.keys(), filter, false))
                .toList();
    }

    private static ReadPlan inOrderOf(Index index, ReadPlan plan) {
        return index.paths().equals(List.of(Bson.ID)) ? plan : plan.withOrder(ScanOrder.hinted(index.keys()));
    }

    private static @Nullable ReadPlan inNaturalOrder(ReadPlan plan) {
        return gainsByNaturalOrder(plan) ? plan.withOrder(ScanOrder.hinted(NATURAL)) : null;
    }

    /** The order of {@code _id} streams as well, and holds on every member. */
    private static boolean gainsByNaturalOrder(ReadPlan plan) {
        return !plan.exposure().ranksById() || FirstRows.takenBy(plan, 0) == null;
    }

    /** No one index serves an {@code $or}, but one may serve its first branch. */
    private static @Nullable ReadPlan firstBranchFirst(ReadPlan plan) {
        for (BsonDocument filter : FirstRows.takenBy(plan, 0) == null ? List.<BsonDocument>of() : plan.filters()) {
            if (filter.size() == 1 && filter.get("$or") instanceof BsonArray branches) {
                BsonDocument first = branches.getFirst().asDocument();
                List<BsonDocument> narrowed = new ArrayList<>(plan.filters());
                narrowed.set(narrowed.indexOf(filter), first);
                ReadPlan branch = plan.withFilters(narrowed);
                IndexUse indexes = new IndexUse(branch);
                for (Index index : hintable(branch, indexes)) {
                    if (!indexes.hasRival(index) && !isOnOneField(branches)) {
                        return inOrderOf(index, plan.splitBy(first, 0).withFilters(narrowed));
                    }
                }
            }
        }
        return null;
    }

    /** As are the meanings of one literal, of which the first often matches nothing. */
    private static boolean isOnOneField(BsonArray branches) {
        return branches.stream()
                        .map(branch -> branch.asDocument().keySet())
                        .distinct()
                        .count()
                == 1;
    }

    /** A sort needs no hint, and so suits shards and views too. */
    private static ReadPlan byKeyOfRange(ReadPlan plan) {
        IndexUse indexes = new IndexUse(plan);
        CollectionView view = plan.exposure().view();
        Optional<BsonDocument> keys = Stream.concat(
                        indexes.facts().indexes().stream()
                                .flatMap(index -> index.paths().stream())
                                .filter(path -> indexes.constraints().on(path) == Constraints.Bound.RANGE),
                        Stream.ofNullable(indexes.facts().timeField()))
                .filter(path -> path.indexOf('.') < 0 && !path.equals(Bson.ID) && view.showsWhole(path))
                .map(path -> doc(path, Bson.ONE))
                .filter(indexes::givesOrder)
                .findFirst();
        if (keys.isEmpty() || !plan.mayMoveAhead() || FirstRows.takenBy(plan, 0) == null) {
            return plan;
        }
        List<Stage> stages = new ArrayList<>(plan.stages());
        stages.addFirst(new Stage.Sort(keys.get(), Stage.Hazard.NONE, true, Stage.Identity.CONTENT));
        return UnseenOrder.apply(SortAhead.apply(PageScout.apply(plan.withStages(stages))));
    }
}

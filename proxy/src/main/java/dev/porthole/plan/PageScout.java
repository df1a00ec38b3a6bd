package dev.porthole.plan;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.Tool;
import dev.porthole.gate.Exposure;
import dev.porthole.hazard.Harmless;
import dev.porthole.plan.GuardedCommand.Purpose;
import dev.porthole.query.CheckedQuery;
import dev.porthole.query.Stage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Settling a sort's ties costs it its index. So a scout first reads the page's sort keys in the index's order, and then
 * only the rows that have those keys are sorted. The rest follow, in case some of those have gone meanwhile.
 */
final class PageScout {
    private static final int MAX_ROWS = 10_001;

    private PageScout() {}

    static ReadPlan apply(ReadPlan plan) {
        int at = SortAhead.indexOfMovableSort(plan);
        if (at < 0 || !plan.site().isFirst() || plan.exposure().scansAll()) {
            return plan;
        }
        BsonDocument sort = ((Stage.Sort) plan.stages().get(at)).keys();
        IndexUse indexes = new IndexUse(plan);
        BsonDocument keys = servedStart(sort, indexes);
        FirstRows first = FirstRows.takenBy(plan, at + 1);
        List<List<BsonValue>> found = plan.site().planner().server.pageKeys();
        if (first == null || first.count() > MAX_ROWS || keys.isEmpty() || !isWorthIt(plan, at, sort, indexes)) {
            return plan;
        } else if (found == null) {
            return scout(plan, at, keys, first.count());
        }
        BsonDocument condition = found.isEmpty() ? null : upTo(found, List.copyOf(keys.keySet()), 0);
        if (condition == null || !isHarmless(condition, plan.exposure())) {
            return plan;
        } else if (!first.isExact()) {
            return plan.splitBy(condition, at + 1);
        }
        List<Stage> cut = new ArrayList<>(plan.stages());
        cut.add(
                at + 1,
                new Stage.Plain(doc("$limit", new BsonInt64(first.count())), Stage.Flow.SLICE, Stage.Hazard.NONE));
        return plan.withStages(cut).splitBy(condition, at + 2);
    }

    /** As many of the sort's first keys as an index gives. Two beneath one array could match in different elements. */
    private static BsonDocument servedStart(BsonDocument sort, IndexUse indexes) {
        BsonDocument keys = sort.clone();
        while (!keys.isEmpty() && (!indexes.givesOrder(keys) || FieldPaths.shareARoot(keys.keySet()))) {
            keys.remove(List.copyOf(keys.keySet()).getLast());
        }
        return keys;
    }

    private static boolean isWorthIt(ReadPlan plan, int at, BsonDocument keys, IndexUse indexes) {
        boolean onlyRowwise = plan.stages().subList(0, at).stream()
                .noneMatch(stage -> stage instanceof Stage.Join
                        || stage instanceof Stage.Graph
                        || (stage instanceof Stage.Plain plain && plain.name().equals("$unwind")));
        return onlyRowwise
                && !UnseenOrder.readsOneRow(plan)
                && keys.keySet().stream().noneMatch(FieldPaths::hasPosition)
                && !(plan.exposure().ranksById() && indexes.givesOrder(SortAhead.settled(keys, indexes)));
    }

    private static boolean isHarmless(BsonDocument condition, Exposure exposure) {
        return !exposure.faults().affect(condition) && new Harmless(exposure.view().parts).filter(condition);
    }

    private static ReadPlan scout(ReadPlan plan, int at, BsonDocument keys, long rows) {
        List<Stage> others = plan.withoutStage(at).stages();
        List<Stage> filters =
                others.stream().takeWhile(Stage.Match.class::isInstance).toList();
        List<Stage> rest = others.subList(filters.size(), others.size());
        CheckedQuery query = plan.site().planner().query;
        boolean showsKeys = rest.isEmpty()
                || (others.size() == 1
                        && rest.getFirst() instanceof Stage.Keep keep
                        && keys.keySet().stream().allMatch(path -> FieldPaths.covered(keep.paths(), path))
                        && keep.paths().stream().noneMatch(plan.exposure().view()::isMasked));
        ReadPlan.Scout scout = new ReadPlan.Scout(List.copyOf(keys.keySet()), rows);
        ReadPlan sorted = plan.withOrder(ScanOrder.sorted(keys));
        if (showsKeys && query.skip() == 0 && query.tool() != Tool.DISTINCT) {
            return sorted.withStages(others).sentFor(Purpose.SCOUT_OR_ANSWER, scout);
        }
        return sorted.withStages(filters).sentFor(Purpose.SCOUT, scout);
    }

    /** The rows whose keys, from one on, are among those found. They all come before any other row. Null if none can tell. */
    private static @Nullable BsonDocument upTo(List<List<BsonValue>> rows, List<String> paths, int key) {
        BsonValue edge = rows.getLast().get(key);
        // Null is the key of many a value that it does not match.
        if (edge.isNull()) {
            return null;
        }
        Set<BsonValue> values =
                rows.stream().map(row -> row.get(key)).collect(Collectors.toCollection(LinkedHashSet::new));
        BsonDocument atEdge = key + 1 == paths.size()
                ? null
                : upTo(rows.stream().filter(row -> row.get(key).equals(edge)).toList(), paths, key + 1);
        if (atEdge == null) {
            return among(paths.get(key), values);
        }
        values.remove(edge);
        atEdge = Bson.all(List.of(doc(paths.get(key), doc("$eq", edge)), atEdge));
        return values.isEmpty() ? atEdge : Bson.call("$or", among(paths.get(key), values), atEdge);
    }

    private static BsonDocument among(String path, Set<BsonValue> values) {
        return doc(path, doc("$in", new BsonArray(List.copyOf(values))));
    }
}

package dev.porthole.guard;

import dev.porthole.command.Deployment;
import dev.porthole.command.FieldPaths;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * The filters that MongoDB answers wrongly, unless a barrier keeps them from the scan. A sparse index lacks the
 * documents that match by a missing field, and hidden data has a part in whether it is used.
 *
 * @param losesCollation on a time series, or a view of one, 8.0 evaluates an {@code $expr} without the collation
 * @param losesOpenRanges a range whose bound is null, MinKey or MaxKey may be served from a sparse index, or by the bounds
 *     of a bucket or of a clustered collection, which all lose rows of it
 * @param sparseServesExpr so may any range in an {@code $expr}, on 5.0
 * @param misjudgesBuckets 5.0 passes over a bucket of a time series by its bounds, which misses values in arrays
 * @param wildcards the paths beneath which there may be a wildcard index, with an empty one for the whole document.
 *     Such an index misses what a position reaches in a nested array.
 */
record ScanFaults(
        boolean losesCollation,
        boolean losesOpenRanges,
        boolean sparseServesExpr,
        boolean misjudgesBuckets,
        List<String> wildcards) {
    private static final int WIRE_VERSION_6_0 = 17;
    private static final Set<String> TAKE_VALUES = Set.of("$eq", "$ne", "$in", "$nin");

    static ScanFaults of(CollectionFacts facts, Deployment deployment) {
        boolean isOld = deployment.wireVersion() < WIRE_VERSION_6_0;
        return new ScanFaults(
                facts.mayCollate() && facts.maybeSeries,
                facts.maybeSparse || facts.maybeSeries || facts.isClustered(),
                facts.maybeSparse && isOld,
                facts.maybeSeries && isOld,
                facts.wildcards());
    }

    /** For a filter on the stored document. */
    boolean affect(BsonDocument filter) {
        return misjudgesBuckets
                ? !filter.isEmpty()
                : (losesCollation || losesOpenRanges || !wildcards.isEmpty()) && affect(filter, "", false);
    }

    /** MongoDB may move a later filter to the scan under other names, or make an {@code $expr} of it. */
    boolean affectLater(BsonDocument filter) {
        List<String> anywhere = wildcards.isEmpty() ? wildcards : List.of("");
        return losesCollation
                || sparseServesExpr
                || misjudgesBuckets
                || new ScanFaults(false, losesOpenRanges, false, false, anywhere).affect(filter);
    }

    /** Whether a search by this stored path may miss rows. */
    boolean affectPath(String path) {
        return wildcards.stream().anyMatch(parent -> parent.isEmpty() || FieldPaths.covers(parent, path))
                && FieldPaths.hasPosition(path);
    }

    /** @param parent the path of the field whose condition this is a part of, with a final dot */
    private boolean affect(BsonValue part, String parent, boolean inExpr) {
        if (part instanceof BsonArray items) {
            return items.stream().anyMatch(item -> affect(item, parent, inExpr));
        } else if (part instanceof BsonDocument document) {
            for (Map.Entry<String, BsonValue> entry : document.entrySet()) {
                String key = entry.getKey();
                boolean isExpr = key.equals("$expr");
                boolean isField = !key.startsWith("$");
                boolean losesMissing = FilterGrammar.isRange(key)
                        && (inExpr
                                ? sparseServesExpr
                                : losesOpenRanges && FilterGrammar.matchesMissing(entry.getValue()));
                // The keys in a value to compare with are no paths.
                boolean looksInside = isExpr ? sparseServesExpr : inExpr || !TAKE_VALUES.contains(key);
                if (losesMissing
                        || (isField && affectPath(parent + key))
                        || (isExpr && losesCollation)
                        || (looksInside
                                && affect(entry.getValue(), isField ? parent + key + "." : parent, inExpr || isExpr))) {
                    return true;
                }
            }
        }
        return false;
    }
}

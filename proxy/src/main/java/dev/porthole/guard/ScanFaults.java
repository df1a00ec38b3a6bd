package dev.porthole.guard;

import dev.porthole.command.Deployment;
import dev.porthole.command.FieldPaths;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * The filters that MongoDB answers wrongly, unless a barrier keeps them from the scan. A sparse index lacks the
 * documents that match by a missing field, and hidden data has a part in whether it is used.
 *
 * @param losesCollation on a time series, or a view of one, 8.0 evaluates an {@code $expr} without the collation
 * @param maybeSparse a range whose bound is null, MinKey or MaxKey may be served from a sparse index, or by the bounds
 *     of a bucket, which know no missing field either; on 7.0, a clustered collection loses the rows of such a range
 * @param sparseServesExpr so may any range in an {@code $expr}, on 5.0
 * @param misjudgesBuckets 5.0 passes over a bucket of a time series by its bounds, which misses values in arrays
 * @param maybeWildcard a wildcard index misses what a position reaches in a nested array
 */
record ScanFaults(
        boolean losesCollation,
        boolean maybeSparse,
        boolean sparseServesExpr,
        boolean misjudgesBuckets,
        boolean maybeWildcard) {
    private static final int WIRE_VERSION_6_0 = 17;

    static ScanFaults of(CollectionFacts facts, Deployment deployment) {
        boolean isOld = deployment.wireVersion() < WIRE_VERSION_6_0;
        return new ScanFaults(
                facts.mayCollate() && facts.maybeSeries,
                facts.maybeSparse || facts.maybeSeries || facts.isClustered(),
                facts.maybeSparse && isOld,
                facts.maybeSeries && isOld,
                facts.maybeWildcard());
    }

    /** MongoDB makes an {@code $expr} of a filter on a computed field, so no later filter is known to be safe. */
    boolean affectExpressions() {
        return losesCollation || sparseServesExpr || misjudgesBuckets;
    }

    boolean affect(BsonDocument filter) {
        return misjudgesBuckets
                ? !filter.isEmpty()
                : (losesCollation || maybeSparse || maybeWildcard) && affect(filter, false);
    }

    private boolean affect(BsonValue part, boolean inExpr) {
        if (part instanceof BsonArray items) {
            return items.stream().anyMatch(item -> affect(item, inExpr));
        } else if (part instanceof BsonDocument document) {
            for (Map.Entry<String, BsonValue> entry : document.entrySet()) {
                boolean isExpr = entry.getKey().equals("$expr");
                boolean losesMissing = FilterGrammar.isRange(entry.getKey())
                        && (inExpr ? sparseServesExpr : maybeSparse && FilterGrammar.matchesMissing(entry.getValue()));
                boolean losesNested = maybeWildcard && FieldPaths.hasPosition(entry.getKey());
                boolean looksInside = !isExpr || sparseServesExpr;
                if (losesMissing
                        || losesNested
                        || (isExpr && losesCollation)
                        || (looksInside && affect(entry.getValue(), inExpr || isExpr))) {
                    return true;
                }
            }
        }
        return false;
    }
}

package dev.porthole.catalog;

import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.FilterSyntax;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonNumber;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * The filters that MongoDB answers otherwise from an index or a bucket than from the documents, unless a barrier keeps
 * them from the scan. Hidden data has a part in which of those it reads. A range from null, NaN, MinKey or MaxKey is one
 * everywhere.
 *
 * @param losesCollation on a time series, or a view of one, 8.0 evaluates an {@code $expr} without the collation
 * @param sparseServesExpr on 5.0, any range in an {@code $expr} may be served from a sparse index
 * @param misjudgesBuckets 5.0 passes over a bucket of a time series by its bounds, which misses values in arrays
 * @param misplacesBuckets a spatial test passes over a bucket by its bounds, which take their axes from its first row
 * @param skipsOntoOrphans a scan that skips from one key to the next also reads a shard's orphans, unless the cluster's
 *     feature compatibility is above 8.0, which an ordinary account cannot learn
 * @param wildcards the paths beneath which there may be a wildcard index, with an empty one for the whole document.
 *     Such an index misses what a position reaches in a nested array.
 * @param loseMissing the keys of indexes that are used to look for a missing value, though they do not list them all
 */
public record ScanFaults(
        boolean losesCollation,
        boolean sparseServesExpr,
        boolean misjudgesBuckets,
        boolean misplacesBuckets,
        boolean skipsOntoOrphans,
        List<String> wildcards,
        Set<String> loseMissing) {
    private static final int WIRE_VERSION_6_0 = 17;
    private static final Set<String> TAKE_VALUES = Set.of("$eq", "$ne", "$in", "$nin");

    public static ScanFaults of(CollectionFacts facts, Deployment deployment) {
        boolean isOld = deployment.wireVersion() < WIRE_VERSION_6_0;
        Set<String> loseMissing = new HashSet<>();
        for (Index index : facts.indexes()) {
            index.paths().stream()
                    .filter(path -> (index.isWildcard() && !path.endsWith("$**")) || FieldPaths.hasPosition(path))
                    .forEach(loseMissing::add);
        }
        return new ScanFaults(
                facts.mayCollate() && facts.maybeSeries(),
                facts.maybeSparse() && isOld,
                facts.maybeSeries() && isOld,
                // A join within a view may read a series that no plan shows, and counts as a stage that may throw.
                facts.maybeSeries() || facts.stagesMayThrow(),
                deployment.sharded() && !facts.oneShard(),
                facts.wildcards(),
                loseMissing);
    }

    /** Those that a sparse or a wildcard index would bring. */
    public static ScanFaults ofUnseenIndexes(Deployment deployment) {
        boolean isOld = deployment.wireVersion() < WIRE_VERSION_6_0;
        return new ScanFaults(false, isOld, false, false, false, List.of(""), Set.of());
    }

    /** For a filter on the stored document. */
    public boolean affect(BsonDocument filter) {
        return misjudgesBuckets ? !filter.isEmpty() : affect(filter, "", false);
    }

    /** MongoDB may move a later filter to the scan under other names, or make an {@code $expr} of it. */
    public boolean affectLater(BsonDocument filter) {
        return losesCollation
                || sparseServesExpr
                || misjudgesBuckets
                || !loseMissing.isEmpty()
                || new ScanFaults(
                                false,
                                false,
                                false,
                                misplacesBuckets,
                                false,
                                wildcards.isEmpty() ? wildcards : List.of(""),
                                loseMissing)
                        .affect(filter);
    }

    /** Whether a search by this stored path, for any value, may miss rows. */
    public boolean affectPath(String path) {
        return loseMissing.contains(path) || missesPosition(path);
    }

    private boolean missesPosition(String path) {
        return wildcards.stream().anyMatch(parent -> parent.isEmpty() || FieldPaths.covers(parent, path))
                && FieldPaths.hasPosition(path);
    }

    /** @param parent the path of the field whose condition this is a part of, with a final dot */
    private boolean affect(BsonValue part, String parent, boolean inExpr) {
        if (part instanceof BsonArray items) {
            return items.stream().anyMatch(item -> affect(item, parent, inExpr));
        } else if (!(part instanceof BsonDocument document)) {
            return inExpr
                    && part instanceof BsonString text
                    && text.getValue().startsWith("$")
                    && loseMissing.contains(text.getValue().substring(1));
        } else {
            return document.entrySet().stream()
                    .anyMatch(entry -> affect(entry.getKey(), entry.getValue(), parent, inExpr));
        }
    }

    private boolean affect(String key, BsonValue value, String parent, boolean inExpr) {
        if (key.equals("$expr")) {
            return losesCollation || affect(value, parent, true);
        } else if (key.equals("$geoWithin") || key.equals("$geoIntersects")) {
            return misplacesBuckets;
        } else if (FilterSyntax.isRange(key)
                && (inExpr ? sparseServesExpr : FilterSyntax.matchesMissing(value) || isNaN(value))) {
            return true;
        } else if (inExpr) {
            return affect(value, parent, true);
        } else if (!key.startsWith("$")) {
            String path = parent + key;
            return missesPosition(path)
                    || (loseMissing.contains(path) && !FilterSyntax.needsAValue(value))
                    || affect(value, path + ".", false);
        }
        // A negated condition holds for a missing field. The keys in a value to compare with are no paths.
        return (key.equals("$nor") && loseMissing.stream().anyMatch(path -> Bson.hasKey(value, path)))
                || (!TAKE_VALUES.contains(key) && affect(value, parent, false));
    }

    private static boolean isNaN(BsonValue value) {
        return value instanceof BsonNumber number && Double.isNaN(number.doubleValue());
    }
}

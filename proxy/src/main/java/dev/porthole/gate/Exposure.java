package dev.porthole.gate;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.catalog.ScanFaults;
import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.FilterSyntax;
import dev.porthole.view.CallerView;
import dev.porthole.view.CollectionView;
import dev.porthole.view.HiddenTraces;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * One collection as one call may read it.
 *
 * @param unspread whether it is known not to be spread over shards
 */
public record Exposure(CallerView caller, CollectionFacts facts, ScanFaults faults, boolean unspread) {
    public static final String NATURAL = "$natural";
    private static final Set<String> TAKE_ONE_ROW = Set.of("$first", "$last", "$top", "$bottom", "$min", "$max");

    public static boolean namesAnIndex(@Nullable BsonDocument hint) {
        return hint != null && !hint.containsKey(NATURAL);
    }

    public CollectionView view() {
        return caller.view();
    }

    /** Whether a stored document can differ from what the caller sees in more than whole fields. */
    public boolean needsBarrier() {
        return !caller.scope().isEmpty() || !view().parts.parents().isEmpty();
    }

    /** Whether even the scope must wait behind a barrier. */
    public boolean scansAll() {
        return faults.affect(caller.scope());
    }

    public boolean hasStoredIds() {
        return facts.ids() == CollectionFacts.Ids.STORED;
    }

    /** Whether a sort by the stored {@code _id} leaves no tie, and shows nothing hidden. */
    public boolean ranksById() {
        return hasStoredIds() && view().mayRankById();
    }

    /**
     * Whether a group may stand in place of the projection. MongoDB may take a least or greatest value from the bounds of
     * a bucket, whose rows hidden fields choose, and may skip along an index where it needs only one row of each group.
     */
    public boolean mayGroupStoredRows(BsonValue group) {
        if (!(group instanceof BsonDocument fields)) {
            return true;
        }
        List<String> accumulators = fields.entrySet().stream()
                .filter(field -> !field.getKey().equals(Bson.ID))
                .map(field -> field.getValue().asDocument().getFirstKey())
                .toList();
        return !(facts.maybeSeries() && (accumulators.contains("$min") || accumulators.contains("$max")))
                && !(faults.skipsOntoOrphans() && TAKE_ONE_ROW.containsAll(accumulators));
    }

    /** The stages that must follow this projection and its masks. */
    public BsonArray tracesRemoval(Collection<String> projected) {
        return HiddenTraces.removal(view(), projected, !facts.isCollection() || scansAll(), facts.maybeSeries());
    }

    /**
     * Whether a scan that follows this hint ranks rows by nothing hidden. Equal keys come in the order of insertion.
     *
     * @param filter the caller's conditions on the stored document
     * @param sorts whether a sort follows, whose ties fall otherwise once any document holds an array in a key
     */
    public boolean allowsHint(BsonDocument keys, BsonDocument filter, boolean sorts) {
        if (facts.kind() != CollectionFacts.Kind.ORDINARY
                || !unspread
                || scansAll()
                || (sorts && !caller.scope().isEmpty())) {
            return false;
        }
        Set<String> roots = new HashSet<>();
        for (String path : keys.keySet()) {
            String root = FieldPaths.root(path);
            // MongoDB may bound only one of the keys beneath an array.
            boolean isBounded = roots.add(root) && !sorts && isBounded(path, filter);
            if (!isBounded
                    && !path.equals(NATURAL)
                    && !(path.equals(Bson.ID) ? view().mayRankById() : view().showsWhole(root))) {
                return false;
            }
        }
        // Without a bound on its first key, an index is scanned whole.
        String first = keys.getFirstKey();
        return keys.keySet().stream().allMatch(path -> path.equals(Bson.ID) || view().showsWhole(FieldPaths.root(path)))
                || first.equals(NATURAL)
                || isBounded(first, filter);
    }

    /**
     * A key that the scope pins is the same in every row. Hidden elements of an array have null keys, which a bound leaves
     * out. Of several tests on a key that holds arrays, MongoDB may bound the scan by any one.
     */
    private boolean isBounded(String path, BsonDocument filter) {
        BsonDocument both = Bson.call("$and", caller.scope(), filter);
        Set<BsonDocument> tests = FilterSyntax.testsOn(both, path);
        return view().showsWhole(path)
                ? FilterSyntax.anyCondition(both, path, FilterSyntax::needsAValue)
                        && tests.stream().allMatch(FilterSyntax::needsAValue)
                : FilterSyntax.pins(caller.scope(), path) && tests.size() == 1;
    }

    /** Why a {@code $graphLookup} cannot search it, if so. Neither a projection nor a barrier can come before that search. */
    public @Nullable String obstacleToGraph(BsonDocument options, Deployment deployment) {
        String connectTo = options.getString("connectToField").getValue();
        // It keeps one row for each _id. Hidden data would choose among those that share one, or show that they do.
        if (facts.ids() == CollectionFacts.Ids.ANY) {
            return ", a time series or a view whose _id may repeat";
        } else if (hasStoredIds() && !unspread && !view().showsWhole(Bson.ID)) {
            return ", whose _id is not readable, and may repeat across shards";
        } else if (view().parts.isAtOrBeneathOne(connectTo) && deployment.matchesNullThroughScalars()) {
            return " by a connectToField whose parent is only partly readable";
        } else if (faults.affectPath(connectTo)) {
            return " by this connectToField, for which an index on an array position, or a wildcard index, may miss rows";
        }
        return faults.affect(options.getDocument("restrictSearchWithMatch", new BsonDocument()))
                ? " with this restrictSearchWithMatch, which MongoDB would answer wrongly there"
                : null;
    }
}

package dev.porthole.plan;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.catalog.Index;
import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.plan.Constraints.Bound;
import java.util.List;
import java.util.stream.Stream;
import org.bson.BsonDocument;

/** What the known indexes can do for a read. It decides only what is worth trying, and never what is safe. */
record IndexUse(CollectionFacts facts, Constraints constraints) {
    /** MongoDB merges at most 200 scans, and two lists of a few values stay under that. */
    private static final int MAX_MERGED_KEYS = 2;

    private static final String WILDCARD = "$**";

    IndexUse(ReadPlan plan) {
        this(plan.exposure().facts(), plan.constraints());
    }

    /** The indexes whose scan, forwards or backwards, yields the documents in this order. */
    Stream<Index> givingOrder(BsonDocument sort) {
        return facts.indexes().stream().filter(index -> index.complete() && gives(index, sort));
    }

    boolean givesOrder(BsonDocument sort) {
        if (sort.getFirstKey().equals(Bson.ID) && facts.ids() == CollectionFacts.Ids.STORED) {
            return sort.size() == 1;
        }
        return givingOrder(sort).findAny().isPresent()
                || (sort.size() == 1 && sort.getFirstKey().equals(facts.timeField()));
    }

    private boolean gives(Index index, BsonDocument sort) {
        List<String> paths = index.paths();
        int start = paths.indexOf(sort.getFirstKey());
        if (start < 0 || start + sort.size() > paths.size()) {
            return false;
        }
        int merged = 0;
        for (String path : paths.subList(0, start)) {
            Bound bound = constraints.on(path);
            if (bound != Bound.POINT && (bound != Bound.POINTS || ++merged > MAX_MERGED_KEYS)) {
                return false;
            }
        }
        int way = direction(index.keys(), sort.getFirstKey()) * direction(sort, sort.getFirstKey());
        for (String path : sort.keySet()) {
            if (!paths.get(start++).equals(path) || direction(index.keys(), path) * direction(sort, path) != way) {
                return false;
            }
        }
        return true;
    }

    /**
     * Whether a plain scan gives the order, arrays or not: it meets each row first at the element that a sort would take.
     * That fails for keys beneath one array, of which a scan bounds only one.
     */
    boolean scansInOrder(Index index, BsonDocument sort) {
        return gives(index, sort)
                && scansOneWay(index)
                && !FieldPaths.shareARoot(index.paths())
                && direction(index.keys(), sort.getFirstKey()) == direction(sort, sort.getFirstKey())
                && index.paths().stream()
                        .takeWhile(path -> !sort.containsKey(path))
                        .allMatch(path -> constraints.on(path) == Bound.POINT)
                && index.paths().stream()
                        .dropWhile(path -> !sort.containsKey(path))
                        .allMatch(path -> constraints.on(path) == Bound.FREE);
    }

    private static int direction(BsonDocument keys, String path) {
        return keys.getNumber(path).doubleValue() < 0 ? -1 : 1;
    }

    /** How many leading keys bound a scan of the index. */
    int narrowedKeys(Index index) {
        int count = 0;
        for (String path : index.paths()) {
            Bound bound = constraints.on(path);
            count += bound.narrows() ? 1 : 0;
            if (!bound.isPoints()) {
                break;
            }
        }
        return count;
    }

    /** Whether another index can search by a field that this one cannot, so that only MongoDB can pick. */
    boolean hasRival(Index chosen) {
        List<String> narrowed = chosen.paths().subList(0, narrowedKeys(chosen));
        // A partial or a spatial index stays unseen where indexes cannot be listed.
        if (!facts.knowsAllIndexes() && !narrowed.containsAll(constraints.callersPaths())) {
            return true;
        }
        for (Index other : facts.indexes()) {
            for (String path : other.paths()) {
                Bound bound = constraints.on(path);
                boolean isNoBetter = narrowed.contains(path) || (other.equals(chosen) && bound == Bound.LOOSE);
                if (path.endsWith(WILDCARD) || (bound != Bound.FREE && !isNoBetter)) {
                    return true;
                }
                if (!bound.isPoints()) {
                    break;
                }
            }
        }
        return false;
    }

    /** With two conditions on a key that holds arrays, or with alternatives, MongoDB can scan one index in several orders. */
    boolean scansOneWay(Index index) {
        return index.paths().stream().allMatch(constraints::boundsOneWay);
    }

    /** Whether the planner can search by any value of the path. */
    boolean searches(String path) {
        return (facts.ids() == CollectionFacts.Ids.STORED && path.equals(Bson.ID))
                || facts.indexes().stream().anyMatch(index -> index.searchable() && startsWith(index, path));
    }

    /** Whether an index of any kind could spare the read a scan of everything. */
    boolean maySpareAScan() {
        return constraints.isServedBy(path -> !facts.knowsAllIndexes()
                || path.equals(Bson.ID)
                || facts.indexes().stream().anyMatch(index -> startsWith(index, path)));
    }

    private static boolean startsWith(Index index, String path) {
        String first = index.paths().getFirst();
        return first.equals(path)
                || first.equals(WILDCARD)
                || (first.endsWith("." + WILDCARD)
                        && FieldPaths.covers(first.substring(0, first.length() - WILDCARD.length() - 1), path));
    }
}

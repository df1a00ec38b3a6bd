package dev.porthole.guard;

import static dev.porthole.command.Bson.ID;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.guard.CollectionFacts.Index;
import dev.porthole.guard.Constraints.Bound;
import dev.porthole.guard.Step.Order;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the order in which a collection is read. Ending the sort with {@code _id} is always right. Where that would
 * cost an index its use, the index is hinted instead, if it has no hidden key and the planner would pick it.
 */
final class Ordering {
    /** Where a read stands in its command. Only the first can take a hint, and only a lookup is never cut by the page. */
    enum Role {
        FIRST,
        UNION,
        LOOKUP
    }
    /**
     * An order, and how to get it.
     *
     * @param streams whether an index gives the order, so that MongoDB can stop early
     * @param inDoubt a sort that one index could serve while another could serve the filter, for the planner to judge
     */
    record Choice(
            @Nullable BsonDocument sort,
            @Nullable BsonDocument hint,
            boolean streams,
            @Nullable BsonDocument inDoubt) {
        Choice(@Nullable BsonDocument sort, @Nullable BsonDocument hint, boolean streams) {
            this(sort, hint, streams, null);
        }
    }

    private static final Choice AS_STORED = new Choice(null, null, true);
    private static final Choice BY_ID = new Choice(Bson.doc(ID, Bson.ONE), null, true);

    /** MongoDB merges at most 200 scans, and two lists of a few values stay under that. */
    private static final int MAX_MERGED_KEYS = 2;

    private final Read read;
    private final Source source;
    private final CollectionFacts facts;
    private final Constraints constraints;
    private final boolean sharded;
    private final Role role;

    /** Whether a scan gives the same order every time. */
    private final boolean steady;

    private final boolean mayHint;
    private final @Nullable BsonDocument plannersPick;

    Ordering(Read read, CollectionFacts facts, Constraints constraints, Circumstances circumstances, Role role) {
        this.read = read;
        this.source = read.source();
        this.facts = facts;
        this.constraints = constraints;
        this.sharded = circumstances.deployment().sharded();
        this.role = role;
        this.steady = circumstances.deployment().oneMember() && !sharded && facts.ordinary;
        this.mayHint = steady && role == Role.FIRST;
        this.plannersPick = circumstances.plannersPick();
    }

    Choice choose(@Nullable BsonDocument sort, Order needed) {
        if (sort == null) {
            if (needed == Order.ANY || (needed == Order.BLIND && !mayRankByHidden()) || hasNoTies(new BsonDocument())) {
                return AS_STORED;
            }
            if (role == Role.LOOKUP && hasOnePlan(null)) {
                return AS_STORED;
            }
            Index index = constraints.isComplete() ? hintFor(null) : null;
            return index == null || index.paths().equals(List.of(ID)) ? BY_ID : inOrderOf(index);
        }
        if (needed == Order.ANY || sort.containsKey(ID) || hasNoTies(sort)) {
            return new Choice(sort, null, isServed(sort));
        }
        if (role != Role.FIRST && (role == Role.LOOKUP || isServed(sort)) && hasOnePlan(sort)) {
            return new Choice(sort, null, isServed(sort));
        }
        Index index = hintFor(sort);
        if (index != null) {
            return new Choice(sort, index.keys(), true);
        }
        BsonDocument down = sort.clone().append(ID, new BsonInt32(-1));
        BsonDocument settled = isServed(down) ? down : sort.clone().append(ID, Bson.ONE);
        boolean inDoubt = plannersPick == null
                && mayHint
                && facts.indexes.stream().anyMatch(other -> isHintable(other) && gives(other, sort));
        return new Choice(settled, null, isServed(settled), inDoubt ? sort : null);
    }

    /** Where the planner has at most one index to pick, and it could be hinted, the hint is not needed. */
    private boolean hasOnePlan(@Nullable BsonDocument sort) {
        List<Index> candidates = facts.indexes.stream()
                .filter(index ->
                        mayBeUsed(index) || (sort != null && index.keys().containsKey(sort.getFirstKey())))
                .toList();
        return steady && (candidates.isEmpty() || (candidates.size() == 1 && isHintable(candidates.get(0))));
    }

    /**
     * Any filter may use a wildcard, geospatial or partial index. One with a hidden key is suspect as soon as the query
     * touches its first field at all: MongoDB finds more ways to an index than are worth tracing here.
     */
    private boolean mayBeUsed(Index index) {
        return !constraints.isComplete()
                || !index.complete()
                || constraints.on(index.paths().get(0)) != Bound.FREE
                || (hasHiddenKey(index)
                        && FieldPaths.overlaps(
                                read.fields(), FieldPaths.root(index.paths().get(0))));
    }

    /** Whether MongoDB could pick a scan whose order a hidden key decides. */
    private boolean mayRankByHidden() {
        return sharded
                || !facts.ordinary
                || facts.indexes.stream().anyMatch(index -> mayBeUsed(index) && hasHiddenKey(index));
    }

    private boolean hasHiddenKey(Index index) {
        for (String path : index.paths()) {
            // Under an array, the elements that the projection drops have keys too.
            boolean shown = source.showsWhole(index.flat() ? path : FieldPaths.root(path));
            if (!path.equals(ID) && !shown && !isFixed(index, path)) {
                return true;
            }
        }
        return false;
    }

    /**
     * A key that the scope fixes is the same in every visible document, and so ranks nothing. That does not hold under
     * another collation, nor under an array, of whose fields MongoDB bounds only one.
     */
    private boolean isFixed(Index index, String path) {
        return constraints.on(path) == Bound.POINT && index.complete() && (index.flat() || path.indexOf('.') < 0);
    }

    private boolean hasNoTies(BsonDocument sort) {
        for (Index index : facts.indexes) {
            if (index.unique()
                    && index.paths().stream().allMatch(path -> sort.containsKey(path) || isFixed(index, path))
                    && (index.flat() || sort.isEmpty())) {
                return true;
            }
        }
        return false;
    }

    private boolean isServed(BsonDocument sort) {
        return sort.getFirstKey().equals(ID)
                ? sort.size() == 1
                : facts.indexes.stream().anyMatch(index -> index.complete() && gives(index, sort));
    }

    private @Nullable Index hintFor(@Nullable BsonDocument sort) {
        Index best = null;
        for (Index index : mayHint ? facts.indexes : List.<Index>of()) {
            boolean suits = sort == null ? !narrowed(index).isEmpty() : gives(index, sort);
            if (suits
                    && isHintable(index)
                    && (!hasRival(index)
                            || (plannersPick != null
                                    && CollectionFacts.patternOf(plannersPick)
                                            .equals(CollectionFacts.patternOf(index.keys()))))
                    && (best == null || narrowed(index).size() > narrowed(best).size())) {
                best = index;
            }
        }
        return best;
    }

    private boolean isHintable(Index index) {
        return index.complete() && index.flat() && !hasHiddenKey(index);
    }

    /** Whether an index can step from one value of the path to the next, without reading the documents between. */
    boolean listsValuesOf(String path) {
        return facts.indexes.stream().anyMatch(index -> index.complete() && gives(index, Bson.doc(path, Bson.ONE)));
    }

    /** The leading keys that bound a scan of the index. */
    private List<String> narrowed(Index index) {
        int count = 0;
        for (String path : index.paths()) {
            Bound bound = constraints.on(path);
            count += bound.narrows() ? 1 : 0;
            if (bound != Bound.POINT && bound != Bound.POINTS) {
                break;
            }
        }
        return index.paths().subList(0, count);
    }

    /** Whether another index can search by a field that this one cannot, so that only the planner can pick. */
    private boolean hasRival(Index chosen) {
        for (Index other : facts.indexes) {
            for (String path : other.paths()) {
                Bound bound = constraints.on(path);
                boolean searched = bound.narrows() && chosen.paths().contains(path);
                if (path.endsWith("$**") || (bound.compareTo(Bound.SCATTERED) <= 0 && !searched)) {
                    return true;
                }
                if (bound != Bound.POINT && bound != Bound.POINTS) {
                    break;
                }
            }
        }
        return false;
    }

    /** Whether a scan of the index, forwards or backwards, yields the documents in this order. */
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

    /** The sort costs nothing, and keeps the planner from scanning the branches of an {@code $or} in another order. */
    private Choice inOrderOf(Index index) {
        BsonDocument sort = new BsonDocument();
        for (String path : index.paths()) {
            if (!sort.isEmpty() || constraints.on(path) != Bound.POINT) {
                if (!source.showsWhole(path) && !path.equals(ID)) {
                    break;
                }
                sort.put(path, new BsonInt32(direction(index.keys(), path)));
            }
        }
        return new Choice(sort.isEmpty() ? null : sort, index.keys(), true);
    }

    private static int direction(BsonDocument keys, String path) {
        return keys.getNumber(path).doubleValue() < 0 ? -1 : 1;
    }
}

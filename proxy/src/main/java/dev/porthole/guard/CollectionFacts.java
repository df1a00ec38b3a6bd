package dev.porthole.guard;

import dev.porthole.command.Bson;
import dev.porthole.ejson.ExtendedJsonWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** What the rewrite knows of a collection. Knowing nothing is safe, and only costs time. */
public final class CollectionFacts {
    /** The worst case: it may be a view, with any collation. */
    public static final CollectionFacts UNKNOWN = ofViewOrSeries(null, true, Ids.MAY_REPEAT);

    /** It has no documents, so any collation suits it. */
    public static final CollectionFacts ABSENT =
            new CollectionFacts(List.of(), false, true, Ids.DISTINCT, null, false, false);

    private static final BsonDocument SIMPLE = new BsonDocument();

    /** Whether two rows can have the same {@code _id}. */
    public enum Ids {
        MAY_REPEAT,
        DISTINCT_IN_A_SHARD,
        DISTINCT
    }

    /**
     * One index.
     *
     * @param searchable whether the planner can use it for any value of its first key
     * @param complete whether it lists every document, in the order of the collection's own comparisons
     * @param flat whether it is known to hold no arrays, without which a scan may not give a sort its order
     */
    record Index(
            BsonDocument keys,
            List<String> paths,
            boolean searchable,
            boolean complete,
            boolean unique,
            boolean flat) {}

    final List<Index> indexes;

    /** Whether the indexes are all that can order a scan, which does not hold for a view or a time series. */
    final boolean ordinary;

    /** False where it may be a view or a time series, whose rows may repeat an {@code _id} or have none. */
    final boolean idIsUnique;

    final Ids ids;

    /** Empty for the simple collation, and null where it is not known. */
    final @Nullable BsonDocument collation;

    /** Whether it may have an index that leaves out the documents which lack its keys. */
    final boolean maybeSparse;

    /** Whether it may be a time series, or a view of one. */
    final boolean maybeSeries;

    private CollectionFacts(
            List<Index> indexes,
            boolean ordinary,
            boolean idIsUnique,
            Ids ids,
            @Nullable BsonDocument collation,
            boolean maybeSparse,
            boolean maybeSeries) {
        this.maybeSeries = maybeSeries;
        this.maybeSparse = maybeSparse;
        this.idIsUnique = idIsUnique;
        this.ids = ids;
        this.indexes = indexes;
        this.ordinary = ordinary;
        this.collation = collation;
    }

    /**
     * Reads what MongoDB said of a collection.
     *
     * @param listed the rows of {@code listIndexes}
     * @param collation as {@link #collationOf} gives it, or null where it is not known
     * @param flat the key patterns of the indexes that are not multikey
     */
    public static CollectionFacts of(List<BsonDocument> listed, @Nullable BsonDocument collation, Set<String> flat) {
        BsonDocument primary = primaryIndex(listed);

        List<Index> indexes = new ArrayList<>();
        for (BsonDocument index : listed) {
            BsonDocument keys = index.getDocument("key");
            boolean searchable = !flag(index, "hidden")
                    && !index.containsKey("partialFilterExpression")
                    && collationOf(index).equals(collation);
            boolean complete = searchable && isHintable(index, listed);
            boolean isId = keys.keySet().equals(Set.of(Bson.ID));
            indexes.add(new Index(
                    keys,
                    List.copyOf(keys.keySet()),
                    searchable,
                    complete,
                    complete && (isId || flag(index, "unique")),
                    isId || flat.contains(patternOf(keys))));
        }
        boolean idIsUnique = listed.stream()
                .anyMatch(index -> index.getDocument("key").keySet().equals(Set.of(Bson.ID))
                        && (flag(index, "unique") || index.equals(primary)));
        boolean sparse = listed.stream().anyMatch(index -> !listsEveryDocument(index));
        return new CollectionFacts(
                indexes,
                primary != null,
                idIsUnique,
                idIsUnique ? Ids.DISTINCT_IN_A_SHARD : Ids.MAY_REPEAT,
                collation,
                sparse,
                !idIsUnique);
    }

    /** For a collection proper, whose indexes the account may not list. */
    public static CollectionFacts withoutIndexes(@Nullable BsonDocument collation) {
        return new CollectionFacts(List.of(), false, true, Ids.DISTINCT_IN_A_SHARD, collation, true, false);
    }

    public static CollectionFacts ofViewOrSeries(@Nullable BsonDocument collation, boolean maybeSeries, Ids ids) {
        return new CollectionFacts(
                List.of(), false, false, maybeSeries ? Ids.MAY_REPEAT : ids, collation, true, maybeSeries);
    }

    public CollectionFacts onOneShard() {
        return ids == Ids.MAY_REPEAT
                ? this
                : new CollectionFacts(indexes, ordinary, idIsUnique, Ids.DISTINCT, collation, maybeSparse, maybeSeries);
    }

    boolean isClustered() {
        return !ordinary && idIsUnique && !indexes.isEmpty();
    }

    /** The paths beneath which there may be a wildcard index. An empty one stands for the whole document. */
    List<String> wildcards() {
        if (indexes.isEmpty()) {
            return maybeSparse ? List.of("") : List.of();
        }
        return indexes.stream()
                .flatMap(index -> index.paths().stream())
                .filter(path -> path.endsWith("$**"))
                .map(path -> path.substring(0, Math.max(0, path.lastIndexOf('.'))))
                .toList();
    }

    public boolean isCollationKnown() {
        return collation != null;
    }

    /** Whether it may hold unlike texts to be equal. */
    boolean mayCollate() {
        return collation == null ? this != ABSENT : !collation.isEmpty();
    }

    /** An index's keys as text, since documents are equal whatever the order of their keys. */
    public static String patternOf(BsonDocument keys) {
        return ExtendedJsonWriter.toJson(keys);
    }

    /** Whether an index lists every document, and its key pattern names no other index. */
    public static boolean isHintable(BsonDocument index, List<BsonDocument> listed) {
        BsonDocument keys = index.getDocument("key");
        return listsEveryDocument(index)
                && !flag(index, "hidden")
                && listed.stream()
                                .filter(other ->
                                        patternOf(other.getDocument("key")).equals(patternOf(keys)))
                                .count()
                        == 1;
    }

    private static boolean listsEveryDocument(BsonDocument index) {
        return !flag(index, "sparse")
                && !index.containsKey("partialFilterExpression")
                && index.getDocument("key").entrySet().stream()
                        .allMatch(key ->
                                key.getValue().isNumber() && !key.getKey().endsWith("$**"));
    }

    /** The {@code _id} index of an ordinary collection, which has the collection's default collation. */
    public static @Nullable BsonDocument primaryIndex(List<BsonDocument> listed) {
        return listed.stream()
                .filter(index -> Bson.text("_id_").equals(index.get("name")) && !index.containsKey("clustered"))
                .findFirst()
                .orElse(null);
    }

    /** The collation that an index, a collection's options or a plan name; empty for the simple one. */
    public static BsonDocument collationOf(BsonDocument holder) {
        BsonDocument collation = holder.getDocument("collation", SIMPLE);
        return Bson.text("simple").equals(collation.get("locale")) ? SIMPLE : copyOf(collation);
    }

    /** A part of a raw reply would keep all of that reply in memory. */
    private static BsonDocument copyOf(BsonDocument collation) {
        BsonDocument copy = new BsonDocument();
        copy.putAll(collation);
        return copy;
    }

    private static boolean flag(BsonDocument index, String name) {
        return !index.get(name, BsonBoolean.FALSE).equals(BsonBoolean.FALSE)
                && !(index.isNumber(name) && index.getNumber(name).doubleValue() == 0);
    }
}

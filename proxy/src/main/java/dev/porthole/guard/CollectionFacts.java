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
    public static final CollectionFacts UNKNOWN = unlisted(true, false);

    /** It has no documents, so any collation suits it. */
    public static final CollectionFacts ABSENT = unlisted(true, false);

    private static final BsonDocument SIMPLE = new BsonDocument();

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

    /** False for a view and a time series, whose rows may repeat an {@code _id} or have none. */
    final boolean idIsUnique;

    /** Empty for the simple collation, and null where it is not known. */
    final @Nullable BsonDocument collation;

    /** Whether its collation is known not to be the simple one. */
    final boolean collated;

    private CollectionFacts(
            List<Index> indexes,
            boolean ordinary,
            boolean idIsUnique,
            @Nullable BsonDocument collation,
            boolean collated) {
        this.collated = collated;
        this.idIsUnique = idIsUnique;
        this.indexes = indexes;
        this.ordinary = ordinary;
        this.collation = collation;
    }

    /**
     * Reads what MongoDB said of a collection.
     *
     * @param listed the rows of {@code listIndexes}
     * @param options the collection's options from {@code listCollections}, if they were read
     * @param flat the key patterns of the indexes that are not multikey
     */
    public static CollectionFacts of(List<BsonDocument> listed, @Nullable BsonDocument options, Set<String> flat) {
        BsonDocument primary = primaryIndex(listed);
        BsonDocument holder = primary != null ? primary : options;
        BsonDocument collation = holder == null ? null : collationOf(holder);
        List<Index> indexes = new ArrayList<>();
        for (BsonDocument index : listed) {
            BsonDocument keys = index.getDocument("key");
            boolean searchable = !flag(index, "hidden")
                    && !index.containsKey("partialFilterExpression")
                    && (collation == null || collation.equals(collationOf(index)));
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
        return new CollectionFacts(
                indexes, primary != null, idIsUnique, collation, collation != null && !collation.isEmpty());
    }

    /** For a view, or for an account that may list collections but not indexes. */
    public static CollectionFacts withoutIndexes(BsonDocument options, boolean idIsUnique) {
        return new CollectionFacts(
                List.of(),
                false,
                idIsUnique,
                collationOf(options),
                !collationOf(options).isEmpty());
    }

    /** With what a plan tells of a collation that could not be listed. */
    public CollectionFacts collatedIf(boolean planIsCollated) {
        return new CollectionFacts(indexes, ordinary, idIsUnique, collation, planIsCollated);
    }

    /** For an account that may only read the collection. */
    public static CollectionFacts unlisted(boolean idIsUnique, boolean collated) {
        return new CollectionFacts(List.of(), false, idIsUnique, null, collated);
    }

    /** An index's keys as text, since documents are equal whatever the order of their keys. */
    public static String patternOf(BsonDocument keys) {
        return ExtendedJsonWriter.toJson(keys);
    }

    /** Whether an index lists every document, and its key pattern names no other index. */
    public static boolean isHintable(BsonDocument index, List<BsonDocument> listed) {
        BsonDocument keys = index.getDocument("key");
        return !flag(index, "sparse")
                && !flag(index, "hidden")
                && !index.containsKey("partialFilterExpression")
                && keys.entrySet().stream()
                        .allMatch(key ->
                                key.getValue().isNumber() && !key.getKey().endsWith("$**"))
                && listed.stream()
                                .filter(other ->
                                        patternOf(other.getDocument("key")).equals(patternOf(keys)))
                                .count()
                        == 1;
    }

    /** The {@code _id} index of an ordinary collection, which has the collection's default collation. */
    public static @Nullable BsonDocument primaryIndex(List<BsonDocument> listed) {
        return listed.stream()
                .filter(index -> Bson.text("_id_").equals(index.get("name")) && !index.containsKey("clustered"))
                .findFirst()
                .orElse(null);
    }

    private static BsonDocument collationOf(BsonDocument holder) {
        BsonDocument collation = holder.getDocument("collation", SIMPLE);
        return Bson.text("simple").equals(collation.get("locale")) ? SIMPLE : collation;
    }

    private static boolean flag(BsonDocument index, String name) {
        return !index.get(name, BsonBoolean.FALSE).equals(BsonBoolean.FALSE)
                && !(index.isNumber(name) && index.getNumber(name).doubleValue() == 0);
    }
}

package dev.porthole.catalog;

import dev.porthole.command.Bson;
import java.util.Comparator;
import java.util.List;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a collection. Knowing nothing is safe, and only costs time.
 *
 * @param indexes those beneath it, for a view
 * @param knowsAllIndexes false where they were learnt from a plan, which shows only those that could serve its filter
 * @param collation empty for the simple collation, and null where it is not known
 * @param oneShard whether {@code mongos} has said that it is not sharded
 * @param timeField that of a time series, by which MongoDB can sort it without reading it whole
 * @param stagesMayThrow whether it may be a view with a stage that can fail on a row, and quote it
 */
public record CollectionFacts(
        Kind kind,
        Ids ids,
        List<Index> indexes,
        boolean knowsAllIndexes,
        @Nullable BsonDocument collation,
        boolean oneShard,
        @Nullable String timeField,
        boolean stagesMayThrow) {
    public enum Kind {
        /** It stores its documents in the order of their insertion. */
        ORDINARY,
        /** A collection that may store them by {@code _id}. */
        CLUSTERED,
        VIEW,
        /** It may be a time series, or a view of one. */
        SERIES,
        /** It has no documents, so any collation suits it. */
        ABSENT
    }

    /** Where the {@code _id} of its rows comes from. */
    public enum Ids {
        /** A collection's own: never an array, and distinct within a shard. */
        STORED,
        /** The keys of groups, which are distinct across shards. */
        GROUPED,
        /** They may repeat, or be missing. */
        ANY
    }

    public static final CollectionFacts UNKNOWN =
            new CollectionFacts(Kind.SERIES, Ids.ANY, List.of(), false, null, false, null, true);
    public static final CollectionFacts ABSENT =
            new CollectionFacts(Kind.ABSENT, Ids.STORED, List.of(), true, null, true, null, false);

    private static final BsonDocument SIMPLE = new BsonDocument();

    /** For a collection or a time series, from the rows of {@code listIndexes}. */
    public static CollectionFacts listed(List<BsonDocument> listed, @Nullable BsonDocument collation) {
        Kind kind = primaryIndex(listed) != null
                ? Kind.ORDINARY
                : listed.stream()
                                .anyMatch(index -> index.containsKey("clustered")
                                        && index.getDocument("key").containsKey(Bson.ID))
                        ? Kind.CLUSTERED
                        : Kind.SERIES;
        return new CollectionFacts(
                kind,
                kind == Kind.SERIES ? Ids.ANY : Ids.STORED,
                indexesOf(listed, collation),
                true,
                collation,
                false,
                null,
                false);
    }

    /** From the indexes that a plan names, in the form of {@code listIndexes}. */
    public static CollectionFacts planned(
            Kind kind, Ids ids, List<BsonDocument> seen, @Nullable BsonDocument collation, boolean stagesMayThrow) {
        return new CollectionFacts(
                kind,
                kind == Kind.SERIES ? Ids.ANY : ids,
                indexesOf(seen, collation),
                false,
                collation,
                false,
                null,
                stagesMayThrow);
    }

    /** In an order that is the same for every account and member. */
    private static List<Index> indexesOf(List<BsonDocument> rows, @Nullable BsonDocument collation) {
        return rows.stream()
                .map(index -> Index.of(index, rows, collation))
                .sorted(Comparator.comparing(index -> index.keys().toJson()))
                .toList();
    }

    public CollectionFacts onOneShard() {
        return new CollectionFacts(kind, ids, indexes, knowsAllIndexes, collation, true, timeField, stagesMayThrow);
    }

    public CollectionFacts timedBy(@Nullable String field) {
        return new CollectionFacts(kind, ids, indexes, knowsAllIndexes, collation, oneShard, field, stagesMayThrow);
    }

    /** False where it may be a view or a time series. */
    public boolean isCollection() {
        return kind != Kind.VIEW && kind != Kind.SERIES;
    }

    public boolean maybeSeries() {
        return kind == Kind.SERIES;
    }

    /** Whether it may have an index that leaves out the documents which lack its keys. */
    public boolean maybeSparse() {
        return !knowsAllIndexes || indexes.stream().anyMatch(Index::sparse);
    }

    /** The paths beneath which there may be a wildcard index. An empty one stands for the whole document. */
    List<String> wildcards() {
        return !knowsAllIndexes
                ? List.of("")
                : indexes.stream()
                        .flatMap(index -> index.paths().stream())
                        .filter(path -> path.endsWith("$**"))
                        .map(path -> path.substring(0, Math.max(0, path.lastIndexOf('.'))))
                        .toList();
    }

    /** Whether it may hold unlike texts to be equal. */
    boolean mayCollate() {
        return collation == null ? kind != Kind.ABSENT : !collation.isEmpty();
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
        return Bson.text("simple").equals(collation.get("locale")) ? SIMPLE : collation;
    }
}

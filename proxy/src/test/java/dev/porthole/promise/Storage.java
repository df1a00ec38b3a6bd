package dev.porthole.promise;

import java.util.List;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;

/** What kind of thing a generated collection is in the twins. The mirror is always an ordinary one. */
enum Storage {
    ORDINARY,
    CLUSTERED,
    VIEW,
    TIME_SERIES;

    private static final double CLUSTERED_SINCE = 5.3;
    private static final String TIME = "storedAt";

    static Storage generate(Dice dice, double serverVersion) {
        Storage storage = dice.of(ORDINARY, ORDINARY, ORDINARY, ORDINARY, ORDINARY, CLUSTERED, VIEW, VIEW, TIME_SERIES);
        return storage == CLUSTERED && serverVersion < CLUSTERED_SINCE ? ORDINARY : storage;
    }

    boolean hasUniqueId() {
        return this == ORDINARY || this == CLUSTERED;
    }

    /** The collection that takes the documents and the indexes. */
    String holder(View view) {
        return this == VIEW ? view.name() + "_beneath" : view.name();
    }

    /** The commands that make it, which are the same for both twins. */
    List<String> creation(View view, Dice dice) {
        String options = switch (this) {
            case CLUSTERED -> ", clusteredIndex: {key: {_id: 1}, unique: true}";
            case TIME_SERIES ->
                ", timeseries: {timeField: '" + TIME + "'"
                        + dice.of("", ", metaField: 'tenant'", ", metaField: 'region'", ", metaField: 'word'") + "}";
            default -> "";
        };
        String holder = "{create: '" + holder(view) + "'" + options + view.collationOption() + "}";
        if (this != VIEW) {
            return List.of(holder);
        }
        // A hidden _id may then be missing, or repeat as a hidden field says.
        String stage = view.isReadable("_id") || dice.percent(30)
                ? dice.of("", "{$match: {gone: {$ne: true}}}", "{$set: {shown: true}}")
                : dice.of("{$unset: '_id'}", "{$set: {_id: {$mod: ['$rank', 3]}}}");
        return List.of(
                holder,
                "{create: '" + view.name() + "', viewOn: '" + holder(view) + "', pipeline: [" + stage + "]"
                        + view.collationOption() + "}");
    }

    /** Adds what this kind requires of a document. The time is hidden, and decides which documents share a bucket. */
    BsonDocument complete(BsonDocument document, Dice dice) {
        return this == TIME_SERIES ? document.append(TIME, new BsonDateTime(dice.below(3) * 86_400_000L)) : document;
    }

    /** A time series takes no sparse, wildcard or multikey index. */
    List<String> indexOptions() {
        return this == TIME_SERIES
                ? List.of("")
                : List.of("", "", "", "", "sparse", "{rank: {$gt: 500}}", "{n: {$gt: 1}}");
    }
}

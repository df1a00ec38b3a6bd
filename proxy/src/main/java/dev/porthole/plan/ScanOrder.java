package dev.porthole.plan;

import dev.porthole.command.Bson;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * The order in which the stored documents are read.
 *
 * @param standIn whether it only stands in for an order that the caller left open, so that another would do
 * @param byContent whether the projected rows are sorted by all that they hold, for want of a key
 */
record ScanOrder(@Nullable BsonDocument sort, @Nullable BsonDocument hint, boolean standIn, boolean byContent) {
    static final ScanOrder ANY = new ScanOrder(null, null, false, false);
    static final ScanOrder BY_ID = new ScanOrder(Bson.doc(Bson.ID, Bson.ONE), null, true, false);
    static final ScanOrder BY_CONTENT = new ScanOrder(null, null, true, true);

    static ScanOrder sorted(BsonDocument keys) {
        return new ScanOrder(keys, null, false, false);
    }

    static ScanOrder hinted(BsonDocument index) {
        return new ScanOrder(null, index, false, false);
    }
}

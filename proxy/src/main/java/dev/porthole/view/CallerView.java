package dev.porthole.view;

import dev.porthole.command.Bson;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;

/** A collection as one caller sees it: with its claims filled into the scope. */
public record CallerView(CollectionView view, Map<String, ?> claims, BsonDocument scope, RawBsonDocument encodedScope) {
    /** Only where text may be collated do its claims need the dearer match by bytes. */
    public CallerView underCollation() {
        return view.bind(claims, true);
    }

    public CallerView withScope(BsonDocument equivalent) {
        return hasScope(equivalent) ? this : new CallerView(view, claims, equivalent, Bson.raw(equivalent));
    }

    @SuppressWarnings("ReferenceEquality") // Equal documents can differ in key order, which matters to MongoDB.
    boolean hasScope(BsonDocument other) {
        return scope == other;
    }
}

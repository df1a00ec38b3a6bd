package dev.porthole.plan;

import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import dev.porthole.command.Namespace;
import dev.porthole.gate.Bounds;
import java.util.Collection;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonTimestamp;

/** The commands that Porthole sends on its own behalf. Of a caller's text they hold only checked paths. */
public record OwnCommands(long maxTimeMs) {
    public GuardedCommand listIndexes(Namespace namespace) {
        return metadata(namespace.database(), doc("listIndexes", text(namespace.collection())));
    }

    public GuardedCommand listCollection(Namespace namespace) {
        BsonDocument filter = doc("name", text(namespace.collection()));
        return metadata(namespace.database(), doc("listCollections", Bson.ONE).append("filter", filter));
    }

    /** Needs no privilege beyond reading the collections that it names. */
    public GuardedCommand listCollectionNames(String database) {
        return metadata(
                database,
                doc("listCollections", Bson.ONE)
                        .append("nameOnly", BsonBoolean.TRUE)
                        .append("authorizedCollections", BsonBoolean.TRUE));
    }

    /** Tells a view from a collection, with no privilege beyond reading it. */
    public GuardedCommand collectionType(Namespace namespace) {
        GuardedCommand names = listCollectionNames(namespace.database());
        return metadata(namespace.database(), names.body().append("filter", doc("name", text(namespace.collection()))));
    }

    /** The candidate plans name the indexes that start with these paths, also to an account that can list nothing. */
    public GuardedCommand explainSearch(Namespace namespace, Collection<String> paths) {
        BsonDocument filter = new BsonDocument();
        // Nothing has these values, so MongoDB's trial of the plans ends at once. A range would miss a hashed index.
        BsonDocument unheardOf =
                Bson.call("$in", new BsonTimestamp(Integer.MAX_VALUE, 0), new BsonTimestamp(Integer.MAX_VALUE, 1));
        paths.forEach(path -> filter.put(path, unheardOf));
        return explain(namespace, doc("find", text(namespace.collection())).append("filter", filter));
    }

    /** The plan of a scan names the collection's collation, also to an account that can list nothing. */
    public GuardedCommand explainScan(Namespace namespace) {
        return explain(namespace, doc("find", text(namespace.collection())));
    }

    private GuardedCommand explain(Namespace namespace, BsonDocument scan) {
        return metadata(namespace.database(), doc("explain", scan).append("verbosity", text("queryPlanner")));
    }

    public GuardedCommand privileges() {
        return metadata("admin", doc("connectionStatus", Bson.ONE).append("showPrivileges", BsonBoolean.TRUE));
    }

    /** Whole documents, for an operator who is writing a policy. */
    public GuardedCommand sample(Namespace namespace, int size) {
        return whole(namespace, doc("$sample", doc("size", new BsonInt64(size))), size);
    }

    public GuardedCommand firstMatch(Namespace namespace, BsonDocument filter) {
        return whole(namespace, doc("$match", filter), 1);
    }

    private GuardedCommand whole(Namespace namespace, BsonDocument stage, int limit) {
        BsonDocument body = doc("aggregate", text(namespace.collection()))
                .append("pipeline", Bson.list(stage, doc("$limit", new BsonInt64(limit))))
                .append("cursor", new BsonDocument());
        return new GuardedCommand(namespace.database(), body, new Bounds.Sample(namespace, limit, maxTimeMs));
    }

    private GuardedCommand metadata(String database, BsonDocument body) {
        return new GuardedCommand(database, body, new Bounds.Metadata(database, maxTimeMs));
    }
}

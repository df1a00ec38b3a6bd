package dev.porthole.promise;

import static java.util.stream.Collectors.joining;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.porthole.command.Tool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** A database and a policy written by hand, for one test. Porthole opens at the first call. */
final class Scene implements AutoCloseable {
    final String name;
    String uri;
    String roles = "";
    String claims = "{}";
    Duration timeout = Caller.PATIENCE;
    int maxBytes = 262_144;

    private final Server server;
    private final Map<String, String> rules = new LinkedHashMap<>();
    private @Nullable Caller caller;

    Scene(Server server) {
        this.server = server;
        name = server.freshName();
        uri = server.uri();
    }

    /** Rules under which the fields are readable, filterable and sortable, and only the tenant acme is in scope. */
    static String ofAcme(String... fields) {
        return open(fields) + ", requiredFilter: {tenant: 'acme'}";
    }

    static String open(String... fields) {
        String list = Arrays.stream(fields).collect(joining("', '", "['", "']"));
        return "allowedFields: " + list + ", filterableFields: " + list + ", sortableFields: " + list;
    }

    /** Rows in the form that {@link #rows} gives. */
    static List<String> expected(String... rows) {
        return Canonical.TWINS.of(Arrays.stream(rows).map(Notation::value).toList());
    }

    Scene expose(String collection, String collectionRules, String... documents) {
        return expose(collection, collectionRules, documents.length, i -> documents[i]);
    }

    Scene expose(String collection, String collectionRules, int count, IntFunction<String> document) {
        rules.put(collection, collectionRules);
        if (count > 0) {
            server.shard(name, collection, "_id");
            collection(collection)
                    .insertMany(IntStream.range(0, count)
                            .mapToObj(document)
                            .map(BsonDocument::parse)
                            .toList());
        }
        return this;
    }

    Scene index(String collection, String keys) {
        collection(collection).createIndex(BsonDocument.parse(keys));
        return this;
    }

    MongoDatabase database() {
        return server.client().getDatabase(name);
    }

    MongoCollection<BsonDocument> collection(String collection) {
        return server.collection(name, collection);
    }

    Reply call(Tool tool, String collection, String arguments) {
        return caller().call(tool, named(collection, arguments));
    }

    BsonDocument explain(Tool tool, String collection, String arguments) {
        return caller().explain(tool, named(collection, arguments));
    }

    private String named(String collection, String arguments) {
        String rest = arguments.isEmpty() ? "" : ", " + arguments;
        return "{database: '" + name + "', collection: '" + collection + "'" + rest + "}";
    }

    private Caller caller() {
        if (caller == null) {
            String collections = rules.entrySet().stream()
                    .map(entry -> entry.getKey() + ": {" + entry.getValue() + "}")
                    .collect(joining(", "));
            String policy = "{version: 1, databases: {" + name + ": {collections: {" + collections + "}}}"
                    + (roles.isEmpty() ? "" : ", roles: " + roles) + "}";
            caller = new Caller(uri, policy, claims, timeout, maxBytes);
        }
        return caller;
    }

    /** Makes the next call as another caller. */
    Scene as(String otherClaims) {
        hangUp();
        claims = otherClaims;
        return this;
    }

    List<String> rows(Tool tool, String collection, String arguments) {
        return Canonical.TWINS.of(call(tool, collection, arguments).rows());
    }

    List<String> aggregate(String collection, String... stages) {
        return rows(Tool.AGGREGATE, collection, "pipeline: [" + String.join(", ", stages) + "]");
    }

    int count(String collection, String filter) {
        return call(Tool.COUNT, collection, "filter: " + filter)
                .page()
                .getNumber("count")
                .intValue();
    }

    Answer allPages(Tool tool, String collection, String arguments) {
        return Answer.follow(0, 1000, skip -> call(tool, collection, arguments + ", skip: " + skip));
    }

    /** What the profiler records of the operations that a call causes. */
    List<BsonDocument> profile(Runnable call) {
        database().runCommand(BsonDocument.parse("{profile: 2}"));
        call.run();
        database().runCommand(BsonDocument.parse("{profile: 0}"));
        List<BsonDocument> operations = collection("system.profile").find().into(new ArrayList<>());
        collection("system.profile").drop();
        return operations;
    }

    private void hangUp() {
        if (caller != null) {
            caller.close();
            caller = null;
        }
    }

    @Override
    public void close() {
        hangUp();
        // Dropping takes seconds on a sharded cluster, which ends with its test class anyway.
        if (server.cluster() == null) {
            database().drop();
        }
    }
}

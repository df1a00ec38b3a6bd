package dev.porthole.promise;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.mongo.ShardedCluster;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.BsonDocument;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

/**
 * The MongoDB under test, standalone or sharded.
 *
 * @param secured the server, where it knows each {@link Account}
 */
record Server(
        String uri,
        MongoClient client,
        @Nullable ShardedCluster cluster,
        @Nullable LocalMongo secured,
        double version) implements AutoCloseable {
    private static final AtomicInteger NAMES = new AtomicInteger();

    private static @Nullable Server sharedWithAccounts;

    static Server standalone() {
        LocalMongo mongo = LocalMongo.shared();
        return new Server(mongo.uri(), mongo.client(), null, null, versionOf(mongo.client()));
    }

    /** A standalone that enforces privileges. It ends with the JVM. */
    static synchronized Server withAccounts() {
        if (sharedWithAccounts == null) {
            LocalMongo mongo = LocalMongo.startSecured();
            List.of(Account.values()).forEach(account -> account.create(mongo.client()));
            sharedWithAccounts = new Server(mongo.uri(), mongo.client(), null, mongo, versionOf(mongo.client()));
        }
        return sharedWithAccounts;
    }

    static Server sharded() {
        ShardedCluster cluster = ShardedCluster.start();
        return new Server(cluster.uri(), cluster.client(), cluster, null, versionOf(cluster.client()));
    }

    private static double versionOf(MongoClient client) {
        List<Integer> parts = client.getDatabase("admin")
                .runCommand(new Document("buildInfo", 1))
                .getList("versionArray", Integer.class);
        return Double.parseDouble(parts.get(0) + "." + parts.get(1));
    }

    /** A server without accounts lets anyone do anything. */
    String uri(Account account) {
        return secured == null ? uri : account.uri(secured.address());
    }

    String freshName() {
        return "promise" + NAMES.incrementAndGet();
    }

    MongoCollection<BsonDocument> collection(String database, String name) {
        return client.getDatabase(database).getCollection(name, BsonDocument.class);
    }

    /** Does nothing for an empty key, on a standalone, or before 5.1, which cannot join a sharded collection. */
    void shard(String database, String collection, String key) {
        if (cluster != null && !key.isEmpty() && version >= 5.1) {
            cluster.shard(database, collection, key);
        }
    }

    @Override
    public void close() {
        if (cluster != null) {
            cluster.close();
        }
    }
}

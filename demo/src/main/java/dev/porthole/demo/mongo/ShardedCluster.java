package dev.porthole.demo.mongo;

import static java.util.stream.Collectors.joining;

import com.mongodb.client.MongoClient;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.Document;

/** Two one-member shards, named {@code shard0} and {@code shard1}, behind one or more mongos. */
public final class ShardedCluster implements AutoCloseable {
    private static final String CONFIG = "config";

    private final ReplicaSet config;
    private final List<ReplicaSet> shards;
    private final List<MongoProcess> routers;

    private ShardedCluster(int routerCount, String... routerFlags) {
        List<ReplicaSet> sets = Stream.of(CONFIG, "shard0", "shard1")
                .parallel()
                .map(name -> ReplicaSet.start(name, 1, name.equals(CONFIG) ? "--configsvr" : "--shardsvr"))
                .toList();
        config = sets.get(0);
        shards = sets.subList(1, sets.size());
        String[] flags = Stream.concat(
                        Stream.of(
                                "--configdb",
                                CONFIG + "/" + config.addresses(),
                                "--setParameter",
                                "mongosShutdownTimeoutMillisForSignaledShutdown=100"),
                        Stream.of(routerFlags))
                .toArray(String[]::new);
        routers = IntStream.range(0, routerCount)
                .parallel()
                .mapToObj(index -> MongoProcess.mongos(flags))
                .toList();
        for (ReplicaSet shard : shards) {
            admin(new Document("addShard", shard.name() + "/" + shard.addresses()).append("name", shard.name()));
        }
    }

    public static ShardedCluster start() {
        return start(1);
    }

    public static ShardedCluster start(int routers, String... routerFlags) {
        return new ShardedCluster(routers, routerFlags);
    }

    public List<MongoProcess> routers() {
        return routers;
    }

    public List<ReplicaSet> shards() {
        return shards;
    }

    /** A connection string of every mongos, to which {@code /?option=value} may be appended. */
    public String uri() {
        return "mongodb://" + routers.stream().map(MongoProcess::address).collect(joining(","));
    }

    /** A driver's client for the first mongos. */
    public MongoClient client() {
        return routers.get(0).client();
    }

    /** Spreads a still empty collection over both shards, by the hash of a field. */
    public void shard(String database, String collection, String field) {
        admin(new Document("enableSharding", database));
        admin(new Document("shardCollection", database + "." + collection)
                .append("key", new Document(field, "hashed"))
                .append("collation", new Document("locale", "simple")));
    }

    private void admin(Document command) {
        client().getDatabase("admin").runCommand(command);
    }

    @Override
    public void close() {
        routers.forEach(MongoProcess::close);
        shards.forEach(ReplicaSet::close);
        config.close();
    }
}

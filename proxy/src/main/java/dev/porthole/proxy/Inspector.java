package dev.porthole.proxy;

import dev.porthole.cluster.Cluster;
import dev.porthole.command.Namespace;
import dev.porthole.plan.GuardedCommand;
import dev.porthole.plan.OwnCommands;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Promise;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.bson.BsonDocument;

/**
 * Looks at a database for an operator, past the policy. No MCP tool may use it. Each method blocks, and throws
 * ServerError or CallFailure.
 */
public final class Inspector {
    private final Cluster cluster;
    private final OwnCommands commands;
    private final EventLoop loop;

    Inspector(Cluster cluster, OwnCommands commands, EventLoop loop) {
        this.cluster = cluster;
        this.commands = commands;
        this.loop = loop;
    }

    /** The name and type of each collection that the account may read. */
    public List<BsonDocument> collections(String database) {
        return run(commands.listCollectionNames(database));
    }

    /** The collection's entry in {@code listCollections}, with its options; none if it does not exist. */
    public List<BsonDocument> collection(Namespace namespace) {
        return run(commands.listCollection(namespace));
    }

    public List<BsonDocument> indexes(Namespace namespace) {
        return run(commands.listIndexes(namespace));
    }

    public List<BsonDocument> sample(Namespace namespace, int size) {
        return run(commands.sample(namespace, size));
    }

    public boolean exists(Namespace namespace, BsonDocument filter) {
        return !run(commands.firstMatch(namespace, filter)).isEmpty();
    }

    /** The reply to {@code connectionStatus}. */
    public BsonDocument privileges() {
        return run(commands.privileges()).get(0);
    }

    private List<BsonDocument> run(GuardedCommand command) {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(commands.maxTimeMs());
        Promise<List<BsonDocument>> rows = loop.newPromise();
        loop.execute(() -> Futures.then(Documents.of(cluster, command, loop, deadline), rows, rows::trySuccess));
        return rows.syncUninterruptibly().getNow();
    }
}

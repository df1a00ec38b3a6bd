package dev.porthole.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.CallFailure;
import dev.porthole.command.Rows;
import dev.porthole.demo.process.Waiting;
import dev.porthole.plan.GuardedCommand;
import dev.porthole.plan.PoolCommands;
import dev.porthole.wire.CollectedRows;
import dev.porthole.wire.Transports;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.bson.BsonDocument;

/** A cluster on two event loops of its own, with calls that a test can wait for. */
final class PoolClient implements AutoCloseable {
    /** No call that should succeed comes near this, even on a loaded machine. */
    static final Duration AMPLE = Duration.ofSeconds(60);

    final EventLoopGroup group = Transports.newGroup(2);
    final Cluster cluster;

    PoolClient(String uri) {
        this(uri, AMPLE);
    }

    PoolClient(String uri, Duration connectTimeout) {
        cluster = Cluster.open(uri, connectTimeout, group);
    }

    PoolClient(String uri, MockDns dns) {
        cluster = Cluster.open(uri, AMPLE, group, dns.resolver(), Duration.ofMillis(100));
    }

    Future<Void> start(GuardedCommand command, Rows rows, Duration timeout) {
        EventLoop loop = group.next();
        return cluster.run(command, rows, loop, System.nanoTime() + timeout.toNanos());
    }

    Future<Void> start(GuardedCommand command) {
        return start(command, new CollectedRows(), AMPLE);
    }

    CollectedRows read(GuardedCommand command, CollectedRows rows) {
        start(command, rows, AMPLE).syncUninterruptibly();
        return rows;
    }

    List<BsonDocument> read(GuardedCommand command) {
        return read(command, new CollectedRows()).documents;
    }

    /** The account that the next call runs as. */
    String user() {
        return read(PoolCommands.connectionStatus())
                .get(0)
                .getDocument("authInfo")
                .getArray("authenticatedUsers")
                .get(0)
                .asDocument()
                .getString("user")
                .getValue();
    }

    Throwable errorOf(GuardedCommand command) {
        return start(command).awaitUninterruptibly().cause();
    }

    CallFailure failureOf(GuardedCommand command, Duration timeout) {
        Throwable cause = start(command, new CollectedRows(), timeout)
                .awaitUninterruptibly()
                .cause();
        assertThat(cause).isInstanceOf(CallFailure.class).message().doesNotContain("127.0.0.1", "localhost");
        return (CallFailure) cause;
    }

    void awaitIdle() {
        Waiting.until("the pool is idle", () -> {
            PoolStats stats = cluster.stats();
            return stats.inUse() == 0 && stats.waiting() == 0;
        });
    }

    @Override
    public void close() {
        cluster.close();
        group.shutdownGracefully(0, 10, TimeUnit.SECONDS).syncUninterruptibly();
    }
}

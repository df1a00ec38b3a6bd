package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import dev.porthole.command.Deployment;
import dev.porthole.command.Rows;
import dev.porthole.plan.GuardedCommand;
import dev.porthole.wire.Connector;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A MongoDB deployment that takes guarded commands. Deadlines are in the time of {@link System#nanoTime}. */
public final class Cluster implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);

    private final LongAdder gateRefusals = new LongAdder();
    private final Secrets secrets;
    private final int poolSize;
    private final Topology topology;
    private final CommandRuns calls;

    private Cluster(ClusterUri uri, Duration connectTimeout, EventLoopGroup group) {
        secrets = new Secrets(uri, connectTimeout, gateRefusals);
        poolSize = uri.maxPoolSize();
        topology = new Topology(group);
        calls = new CommandRuns(topology, uri, connectTimeout);
        uri.options().warnings().forEach(warning -> LOG.warn("MONGODB_URI: {}", warning));
        if (uri.usesTls() && !uri.options().checksIdentity()) {
            LOG.warn("MONGODB_URI: the server's identity is not fully checked, so the connection can be intercepted");
        }
    }

    /**
     * Starts connecting, and waits for neither MongoDB nor DNS.
     *
     * @throws IllegalArgumentException for a bad URI or option, with a reason that holds no secret
     */
    public static Cluster open(String uri, Duration connectTimeout, EventLoopGroup group) {
        return open(uri, connectTimeout, group, SrvRecords.SYSTEM_RESOLVER, SrvPoller.INTERVAL);
    }

    static Cluster open(
            String text, Duration connectTimeout, EventLoopGroup group, String resolver, Duration srvInterval) {
        ClusterUri uri = ClusterUri.parse(text);
        Cluster cluster = new Cluster(uri, connectTimeout, group);
        if (uri.isSrv()) {
            new SrvPoller(new SrvRecords(uri, resolver), cluster.topology, srvInterval)
                    .start(seeds -> cluster.connect(seeds.uri(), seeds.hosts()));
        } else {
            cluster.connect(uri, uri.hosts());
        }
        return cluster;
    }

    private void connect(ClusterUri uri, List<ServerAddress> seeds) {
        // Under the lock, so that newer secrets are never offered ahead of the first.
        synchronized (secrets) {
            topology.start(uri, new Discovery(uri, seeds), secrets.start(uri));
        }
    }

    /**
     * Takes the login and the PEM files' names of another connection string, from the next {@link #renewSecrets} on.
     *
     * @throws IllegalArgumentException if it is not to be used, with a reason that holds no secret
     */
    public void replaceUri(String uri) {
        secrets.replaceUri(uri);
    }

    /** Reads the PEM files, which blocks, and offers the servers whatever has changed. For one thread only. */
    public void renewSecrets() {
        Connector changed = secrets.changed();
        if (changed != null) {
            topology.offer(changed);
        }
    }

    /**
     * Runs a command, and calls {@code rows} and completes on {@code loop}. Cancelling stops the operation in MongoDB.
     * Fails with a {@code CallFailure}, or with a {@code ServerError} for an error that it is no use to retry.
     */
    public Future<Void> run(GuardedCommand command, Rows rows, EventLoop loop, long deadlineNanos) {
        return calls.start(command, rows, loop, deadlineNanos);
    }

    /** Completes once a suitable server is known, which is at once on most calls. */
    public Future<Deployment> deployment(EventLoop loop, long deadlineNanos) {
        Route known = topology.select(Set.of());
        if (known != null) {
            return loop.newSucceededFuture(known.deployment());
        }
        Promise<Deployment> deployment = loop.newPromise();
        Future<Route> route = topology.await(loop, calls.patienceFromNow(), deadlineNanos);
        route.addListener(done -> {
            if (route.isSuccess()) {
                deployment.trySuccess(route.getNow().deployment());
            } else {
                deployment.tryFailure(route.cause());
            }
        });
        deployment.addListener(done -> route.cancel(false));
        return deployment;
    }

    /** Whether a suitable server is known, and has not turned the pool away. */
    public boolean isReady() {
        return topology.isReady();
    }

    /** The most connections to one server. */
    public int poolSize() {
        return poolSize;
    }

    public PoolStats stats() {
        return topology.stats(gateRefusals.sum());
    }

    /** Fails the calls in flight and closes every connection. The event loops stay with their owner. */
    @Override
    public void close() {
        topology.close();
    }
}

package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import dev.porthole.wire.Connection;
import dev.porthole.wire.Connector;
import dev.porthole.wire.Request;
import dev.porthole.wire.WireFailure;
import io.netty.channel.EventLoop;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One address of the deployment, with its pool and its monitor. */
final class Server implements Pool.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    final ServerAddress address;
    final Pool pool;
    final Monitor monitor;
    private final Topology topology;
    private final Dialer dialer;
    private final EventLoop loop;
    private final Complaints complaints = new Complaints(LOG);
    private final long loginCheckPauseNanos;

    /** Guarded by the topology. */
    private long nextLoginCheckNanos;

    /** Why the last attempt to add to the pool failed, if it did. */
    private volatile @Nullable WireFailure connectFailure;

    private @Nullable String lastLogged;

    Server(ServerAddress address, Topology topology, Connector connector, ClusterUri uri, EventLoop loop) {
        this.address = address;
        this.topology = topology;
        this.loop = loop;
        // Less than a heartbeat, so that none is skipped. Upkeep can come far more often.
        loginCheckPauseNanos = TimeUnit.MILLISECONDS.toNanos(uri.heartbeatMs()) / 2;
        nextLoginCheckNanos = System.nanoTime() + loginCheckPauseNanos;
        dialer = new Dialer(address, connector, this::onSecretsAccepted);
        pool = new Pool(dialer, uri, loop, this);
        monitor = new Monitor(address, dialer, loop, uri.heartbeatMs(), found -> topology.onChecked(this, found));
    }

    /** The former account or certificate is likely to be withdrawn next. */
    private void onSecretsAccepted(Connector connector) {
        pool.renew(pool.generation());
        topology.onSecretsAccepted(connector);
    }

    boolean logsIn() {
        return dialer.logsIn();
    }

    /** False while the server answers its monitor but will not take a connection for calls. */
    boolean takesConnections() {
        return connectFailure == null || pool.stats().connections() > 0;
    }

    @Override
    public void onConnected(Connection connection) {
        connectFailure = null;
        log(null);
        topology.onConnected(this, connection.greeting());
    }

    @Override
    public void onConnectFailure(WireFailure failure) {
        connectFailure = failure;
        log(failure);
        topology.onConnectFailure(this, failure);
    }

    /** Has the pool log in again. */
    void onLoggedOut(Lease lease) {
        if (pool.renew(lease.generation)) {
            complain("has logged Porthole out, as it does when an account is dropped. Logging in again.");
        }
    }

    void offer(Connector connector) {
        dialer.offer(connector);
    }

    /** The upkeep of a server that takes reads. */
    void maintain() {
        pool.maintain(loop);
        long now = System.nanoTime();
        if (now - nextLoginCheckNanos >= 0) {
            nextLoginCheckNanos = now + loginCheckPauseNanos;
            tryNewSecrets();
            checkLogin();
        }
    }

    void tryNewSecrets() {
        if (!loop.isShuttingDown()) {
            loop.execute(() -> dialer.tryNewest(loop));
        }
    }

    /** Without this, a Porthole that gets no calls would stay ready after its account was dropped. */
    private void checkLogin() {
        Lease lease = dialer.logsIn() ? pool.acquireIdle() : null;
        if (lease == null) {
            return;
        }
        lease.connection
                .ask(new Request("admin", new BsonDocument("connectionStatus", new BsonInt32(1))))
                .whenComplete((status, failure) -> {
                    if (failure == null
                            && status.get("authInfo") instanceof BsonDocument info
                            && new BsonArray().equals(info.get("authenticatedUsers"))) {
                        onLoggedOut(lease);
                    }
                    pool.release(lease);
                });
    }

    void complain(String predicate) {
        complaints.warn("MongoDB at " + address + " " + predicate);
    }

    /** Logs a failure once, however often it repeats, and then its end. */
    synchronized void log(@Nullable WireFailure failure) {
        String message = failure == null ? null : failure.getMessage();
        if (Objects.equals(message, lastLogged)) {
            return;
        }
        lastLogged = message;
        if (message == null) {
            LOG.info("MongoDB at {} is reachable again", address);
        } else {
            LOG.warn("MongoDB at {}: {}", address, message);
        }
    }

    void close(boolean interrupt) {
        monitor.close();
        pool.close(interrupt);
    }
}

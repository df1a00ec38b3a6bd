package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import dev.porthole.wire.Connection;
import dev.porthole.wire.Connector;
import dev.porthole.wire.ErrorReply;
import dev.porthole.wire.WireFailure;
import io.netty.channel.EventLoop;
import java.util.Objects;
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

    /** Why the last attempt to add to the pool failed, if it did. */
    private volatile @Nullable WireFailure connectFailure;

    private @Nullable String lastLogged;
    private int lastLoggedCode;

    Server(ServerAddress address, Topology topology, Connector connector, ClusterUri uri, EventLoop loop) {
        this.address = address;
        this.topology = topology;
        pool = new Pool(address, connector, uri, loop, this);
        monitor = new Monitor(address, connector, loop, uri.heartbeatMs(), found -> topology.onChecked(this, found));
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

    /** Logs an error that calls retry, once for as long as it repeats. */
    synchronized void logTransient(ErrorReply error) {
        if (error.code() != lastLoggedCode) {
            lastLoggedCode = error.code();
            LOG.warn("MongoDB at {} cannot take reads for now: {}", address, error.summary());
        }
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

package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import dev.porthole.wire.Connection;
import dev.porthole.wire.Connector;
import dev.porthole.wire.WireFailure;
import dev.porthole.wire.WireFailure.Step;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens connections to one server with the newest secrets, and with the former ones for as long as it refuses those. So
 * a file and the server may change in either order, and each server in its own time.
 */
final class Dialer {
    private static final Logger LOG = LoggerFactory.getLogger(Dialer.class);

    private final ServerAddress address;
    private final Consumer<Connector> onAccepted;
    private volatile Connector former;
    private volatile Connector newest;
    private @Nullable Connector lastRefused;

    /** @param onAccepted hears of new secrets once they have logged in */
    Dialer(ServerAddress address, Connector connector, Consumer<Connector> onAccepted) {
        this.address = address;
        this.onAccepted = onAccepted;
        former = connector;
        newest = connector;
    }

    synchronized void offer(Connector connector) {
        newest = connector;
    }

    boolean logsIn() {
        return former.logsIn();
    }

    CompletableFuture<Connection> openForMonitoring(EventLoop loop) {
        return open(connector -> connector.openForMonitoring(address, loop));
    }

    CompletableFuture<Connection> openForCalls(EventLoop loop) {
        return open(connector -> logIn(connector, loop));
    }

    /** Puts new secrets to the test, which a pool with enough connections would never do. */
    void tryNewest(EventLoop loop) {
        Connector tried = newest;
        if (tried != former) {
            logIn(tried, loop).whenComplete((connection, failure) -> {
                if (failure == null) {
                    connection.close();
                } else {
                    noteRefusal(tried, failure);
                }
            });
        }
    }

    private CompletableFuture<Connection> open(Function<Connector, CompletableFuture<Connection>> attempt) {
        Connector tried = newest;
        if (tried == former) {
            return attempt.apply(tried);
        }
        return attempt.apply(tried)
                .exceptionallyCompose(failure ->
                        noteRefusal(tried, failure) ? attempt.apply(former) : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Connection> logIn(Connector connector, EventLoop loop) {
        return connector.openForCalls(address, loop).thenApply(connection -> {
            if (accept(connector)) {
                LOG.info("MongoDB at {} has accepted the new secrets", address);
                onAccepted.accept(connector);
            }
            return connection;
        });
    }

    private synchronized boolean accept(Connector connector) {
        boolean isNews = connector == newest && connector != former;
        if (isNews) {
            former = connector;
        }
        return isNews;
    }

    /** False for a server that was not reached, which says nothing of the secrets. */
    private synchronized boolean noteRefusal(Connector tried, Throwable failure) {
        WireFailure cause = WireFailure.of(Step.HELLO, failure);
        if (cause.step() == Step.DNS || cause.step() == Step.TCP || cause.isTimeout()) {
            return false;
        }
        if (tried != lastRefused) {
            lastRefused = tried;
            LOG.warn(
                    "MongoDB at {} does not accept the new secrets, so the former ones stay in use until it does: {}",
                    address,
                    cause.getMessage());
        }
        return true;
    }
}

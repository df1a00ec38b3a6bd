package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import com.mongodb.connection.ServerDescription;
import dev.porthole.wire.Connection;
import dev.porthole.wire.ErrorReply;
import dev.porthole.wire.Request;
import dev.porthole.wire.WireFailure;
import dev.porthole.wire.WireFailure.Step;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.jspecify.annotations.Nullable;

/** Asks one server what it is, at each heartbeat, on a connection of its own. Confined to one event loop. */
final class Monitor {
    private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(ClusterUri.MIN_HEARTBEAT_MS);

    private final ServerAddress address;
    private final Dialer dialer;
    private final EventLoop loop;
    private final int heartbeatMs;
    private final Consumer<ServerDescription> report;
    private @Nullable Connection connection;

    /** Null while a check is under way. */
    private @Nullable Future<?> nextCheck;

    private long lastCheckNanos;
    private long roundTripNanos = -1;
    private boolean hurried;
    private volatile boolean closed;

    Monitor(ServerAddress address, Dialer dialer, EventLoop loop, int heartbeatMs, Consumer<ServerDescription> report) {
        this.address = address;
        this.dialer = dialer;
        this.loop = loop;
        this.heartbeatMs = heartbeatMs;
        this.report = report;
    }

    void start() {
        onLoop(this::check);
    }

    /** Brings the next check forward, as far as the least pause between two allows. */
    void checkSoon() {
        onLoop(() -> {
            if (nextCheck != null && !hurried) {
                hurried = true;
                nextCheck.cancel(false);
                scheduleCheck(lastCheckNanos + MIN_PAUSE_NANOS - System.nanoTime());
            }
        });
    }

    void close() {
        closed = true;
        onLoop(() -> {
            if (nextCheck != null) {
                nextCheck.cancel(false);
            }
            disconnect();
        });
    }

    private void check() {
        if (closed) {
            return;
        }
        nextCheck = null;
        hurried = false;
        boolean reused = connection != null;
        (connection == null ? connect() : askAgain(connection))
                .whenCompleteAsync(
                        (description, failure) -> {
                            if (failure == null) {
                                finish(description);
                                return;
                            }
                            WireFailure cause = WireFailure.of(Step.HELLO, failure);
                            disconnect();
                            if (reused && !cause.isTimeout()) {
                                // An idle socket that something dropped says little about the server.
                                check();
                            } else {
                                finish(Descriptions.unknown(address, cause, null));
                            }
                        },
                        loop);
    }

    private CompletableFuture<ServerDescription> connect() {
        return dialer.openForMonitoring(loop).thenApply(opened -> {
            connection = opened;
            // A server that dies closes its sockets, which is news long before the next heartbeat.
            opened.whenClosed(this::checkSoon);
            return describe(opened.greeting(), opened.greetingNanos());
        });
    }

    private CompletableFuture<ServerDescription> askAgain(Connection open) {
        String command = open.greeting().containsKey("helloOk") ? "hello" : "isMaster";
        long start = System.nanoTime();
        return open.ask(new Request("admin", new BsonDocument(command, new BsonInt32(1))))
                .thenApply(answer -> describe(answer, System.nanoTime() - start));
    }

    private ServerDescription describe(BsonDocument answer, long elapsedNanos) {
        if (!ErrorReply.isOk(answer)) {
            throw new WireFailure(Step.HELLO, new ErrorReply(answer));
        }
        roundTripNanos = Selection.averageRoundTrip(roundTripNanos, elapsedNanos);
        return Descriptions.of(address, answer, roundTripNanos);
    }

    private void finish(ServerDescription description) {
        if (closed) {
            disconnect();
            return;
        }
        lastCheckNanos = System.nanoTime();
        scheduleCheck(TimeUnit.MILLISECONDS.toNanos(heartbeatMs));
        report.accept(description);
    }

    private void scheduleCheck(long delayNanos) {
        nextCheck = loop.schedule(this::check, delayNanos, TimeUnit.NANOSECONDS);
    }

    private void disconnect() {
        roundTripNanos = -1;
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }

    private void onLoop(Runnable task) {
        if (!loop.isShuttingDown()) {
            loop.execute(task);
        }
    }
}

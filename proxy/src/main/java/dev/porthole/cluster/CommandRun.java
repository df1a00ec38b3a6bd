package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import dev.porthole.command.CallFailure;
import dev.porthole.command.Refusal;
import dev.porthole.command.Rows;
import dev.porthole.gate.Bounds;
import dev.porthole.plan.GuardedCommand;
import dev.porthole.wire.Connection;
import dev.porthole.wire.ErrorReply;
import dev.porthole.wire.Reply;
import dev.porthole.wire.Request;
import dev.porthole.wire.WireFailure;
import dev.porthole.wire.WireFailure.Step;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.DefaultPromise;
import io.netty.util.concurrent.Future;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One command, from choosing a server to the end of its cursor. It is its own future, and lives on one event loop. */
final class CommandRun extends DefaultPromise<Void> implements Pool.Borrower, Connection.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(CommandRun.class);
    private static final int MAX_OVERLOAD_RETRIES = 2;

    /** MongoDB is told to stop this long before the deadline, so that its own error saves the connection. */
    private static final long MAX_MARGIN_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final CommandRuns calls;
    private final GuardedCommand command;
    private final Rows rows;
    private final EventLoop loop;
    private final long deadlineNanos;

    /** When to give up on a deployment that has not been reached at all. */
    private long patienceNanos;

    private long capacity;
    private Set<ServerAddress> avoided = Set.of();
    private int retries;
    private int overloadRetries;
    private boolean lostAConnection;

    /** MongoDB's last error, or zero once a later command has been sent. */
    private int errorCode;

    /** A wait for a route, or a pause before a retry. */
    private @Nullable Future<?> pending;

    private @Nullable Route route;
    private @Nullable Lease lease;
    private boolean awaitingReply;
    private long cursorId;
    private String cursorCollection = "";
    private boolean ended;

    CommandRun(CommandRuns calls, GuardedCommand command, Rows rows, EventLoop loop, long deadlineNanos) {
        super(loop);
        this.calls = calls;
        this.command = command;
        this.rows = rows;
        this.loop = loop;
        this.deadlineNanos = deadlineNanos;
    }

    void start() {
        calls.deadlines(loop).add(this);
        patienceNanos = calls.patienceFromNow();
        capacity = rows.capacity();
        chooseServer();
    }

    long deadlineNanos() {
        return deadlineNanos;
    }

    @Override
    public EventLoop loop() {
        return loop;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        if (cancelled && !loop.isShuttingDown()) {
            loop.execute(this::end);
        }
        return cancelled;
    }

    void expire() {
        if (route == null) {
            calls.topology().explainUnavailability();
            fail(Failures.unreachable());
        } else if (lease == null) {
            fail(route.server().pool.stats().connections() == 0 ? Failures.unreachable() : Failures.busy());
        } else {
            // A server that overran its maxTimeMS may be cut off, and another may have taken its place.
            calls.topology().checkAllSoon();
            fail(timeout());
        }
    }

    private void chooseServer() {
        if (isDone()) {
            return;
        }
        Route chosen = calls.topology().select(avoided, command.affinity());
        if (chosen != null) {
            borrowFrom(chosen);
            return;
        }
        Future<Route> found = calls.topology().await(loop, patienceNanos, deadlineNanos);
        pending = found;
        found.addListener(done -> {
            if (ended) {
                return;
            }
            if (found.isSuccess()) {
                borrowFrom(found.getNow());
            } else {
                fail(found.cause());
            }
        });
    }

    private void borrowFrom(Route chosen) {
        route = chosen;
        Lease idle = chosen.server().pool.acquire(this, false);
        if (idle != null) {
            onLease(idle);
        }
    }

    @Override
    public void onLease(Lease granted) {
        lease = granted;
        Route chosen = Objects.requireNonNull(route);
        long remaining = deadlineNanos - System.nanoTime();
        if (isDone() || remaining <= 0) {
            returnLease();
            fail(timeout());
            return;
        }
        long usable = remaining - Math.min(remaining / 10, MAX_MARGIN_NANOS + chosen.roundTripNanos());
        Request request;
        try {
            request = new Request(command.database(), command.body())
                    .withMaxTime(Math.max(1, Math.min(TimeUnit.NANOSECONDS.toMillis(usable), maxTimeMs())))
                    .with(granted.sessionField)
                    .with(chosen.readPreference())
                    .with(calls.readConcernField(
                            command.bounds(), chosen.deployment().sharded()));
        } catch (RuntimeException unencodable) {
            failInternally("encode a command", unencodable);
            return;
        }
        send(request, command.bounds());
    }

    private long maxTimeMs() {
        Bounds bounds = command.bounds();
        if (bounds instanceof Bounds.Reads reads) {
            return reads.maxTimeMs();
        }
        if (bounds instanceof Bounds.Sample sample) {
            return sample.maxTimeMs();
        }
        return bounds instanceof Bounds.Metadata metadata ? metadata.maxTimeMs() : 0;
    }

    @Override
    public void onNoLease(WireFailure failure) {
        if (failure.code() != 0) {
            errorCode = failure.code();
        }
        if (failure.step() == Step.LOGIN) {
            fail(Failures.loginRefused());
        } else if (System.nanoTime() - patienceNanos >= 0) {
            fail(Failures.unreachable());
        } else if (!isDone()) {
            // Nothing was sent, so this is no retry of the read.
            retry(true, nextPauseMs());
        }
    }

    private void send(Request request, Bounds bounds) {
        awaitingReply = true;
        errorCode = 0;
        Objects.requireNonNull(lease).connection.send(request, bounds, capacity, this);
    }

    private void getMore() {
        BsonDocument more = new BsonDocument("getMore", new BsonInt64(cursorId))
                .append("collection", new BsonString(cursorCollection));
        send(
                new Request(command.database(), more).with(Objects.requireNonNull(lease).sessionField),
                Bounds.HOUSEKEEPING);
    }

    @Override
    public void onReply(Reply reply) {
        if (!loop.inEventLoop()) {
            loop.execute(() -> onReply(reply));
            return;
        }
        if (ended) {
            return;
        }
        awaitingReply = false;
        try {
            if (reply.isOk()) {
                onBatch(reply);
            } else {
                onError(new ErrorReply(reply.toDocument()));
            }
        } catch (Refusal | CallFailure fromRows) {
            fail(fromRows);
        } catch (RuntimeException | StackOverflowError unreadable) {
            failInternally("read a reply", unreadable);
        }
    }

    private void onBatch(Reply reply) {
        cursorId = reply.cursorId();
        if (cursorId != 0) {
            cursorCollection = reply.cursorCollection();
        }
        capacity = isDone() ? -1 : reply.deliver(rows, capacity);
        if (capacity >= 0 && cursorId != 0) {
            getMore();
        } else {
            end();
            trySuccess(null);
        }
    }

    private void onError(ErrorReply error) {
        Route chosen = Objects.requireNonNull(route);
        errorCode = error.code();
        if (error.isStateChange()) {
            calls.topology().onErrorReply(chosen.server(), Objects.requireNonNull(lease).generation, error);
        }
        if (error.isLoggedOut() && chosen.server().logsIn()) {
            logInAgain(chosen.server());
        } else if (error.isOverload()) {
            chosen.server().complain("is overloaded: " + error.summary());
            backOff(error);
        } else if (error.lostAShard()) {
            chosen.server().complain("lost a shard: " + error.summary());
            retryOnce();
        } else if (error.isRetryable()) {
            chosen.server().complain("cannot take reads for now: " + error.summary());
            retryRead();
        } else {
            fail(error.isTimeout() ? timeout() : error.toServerError());
        }
    }

    /** The command was refused before it started, so sending it again is no retry of the read. */
    private void logInAgain(Server server) {
        server.onLoggedOut(Objects.requireNonNull(lease));
        if (cursorId != 0) {
            fail(Failures.interrupted());
        } else {
            retry(false, nextPauseMs());
        }
    }

    @Override
    public void onFailure(RuntimeException failure) {
        if (!loop.inEventLoop()) {
            loop.execute(() -> onFailure(failure));
            return;
        }
        if (ended) {
            return;
        }
        if (!(failure instanceof WireFailure broken)) {
            awaitingReply = false;
            fail(Failures.gate());
            return;
        }
        Server server = Objects.requireNonNull(route).server();
        calls.topology().onNetworkError(server, Objects.requireNonNull(lease).generation, broken);
        if (broken.step() == Step.PROTOCOL) {
            fail(Failures.internal());
        } else {
            retryOnce();
        }
    }

    /** {@code mongos} waits for a lost shard until the deadline, and then reports only that. */
    private CallFailure timeout() {
        return lostAConnection ? Failures.interrupted() : Failures.timeout();
    }

    /** The query itself may be what ends each server that it reaches. */
    private void retryOnce() {
        if (lostAConnection) {
            fail(Failures.lostTwice());
        } else {
            lostAConnection = true;
            retryRead();
        }
    }

    /** Rows that were handed over cannot be taken back, so only the command that opens a cursor is sent again. */
    private void retryRead() {
        if (cursorId != 0 || !calls.retriesReads()) {
            fail(Failures.interrupted());
            return;
        }
        // The deployment was there a moment ago, so it is worth waiting for.
        patienceNanos = deadlineNanos;
        retry(Objects.requireNonNull(route).deployment().sharded(), nextPauseMs());
    }

    /** An overloaded server has refused the command before starting it, so even a getMore can be repeated. */
    private void backOff(ErrorReply error) {
        long base =
                error.document().getNumber("baseBackoffMS", new BsonInt32(0)).longValue();
        long ceiling = Math.min(10_000, (base > 0 ? Math.min(base, 10_000) : 100) << ++overloadRetries);
        long pauseMs = ThreadLocalRandom.current().nextLong(ceiling);
        if (!error.hasLabel("RetryableError")
                || !calls.retriesReads()
                || overloadRetries > MAX_OVERLOAD_RETRIES
                || TimeUnit.MILLISECONDS.toNanos(pauseMs) >= deadlineNanos - System.nanoTime()) {
            fail(Failures.overloaded());
        } else if (cursorId != 0) {
            pending = loop.schedule(this::getMore, pauseMs, TimeUnit.MILLISECONDS);
        } else {
            retry(true, pauseMs);
        }
    }

    private long nextPauseMs() {
        return retries++ == 0 ? 0 : Math.min(500, 25L << Math.min(retries, 5));
    }

    private void retry(boolean elsewhere, long pauseMs) {
        if (elsewhere) {
            avoided = new HashSet<>(avoided);
            avoided.add(Objects.requireNonNull(route).server().address);
        }
        returnLease();
        route = null;
        pending = loop.schedule(this::chooseServer, pauseMs, TimeUnit.MILLISECONDS);
    }

    /** An exception's message may quote the data, so only its type and place are logged. */
    private void failInternally(String action, Throwable cause) {
        StackTraceElement[] trace = cause.getStackTrace();
        LOG.error("Could not {}: {} at {}", action, cause.getClass().getName(), trace.length == 0 ? "?" : trace[0]);
        fail(Failures.internal());
    }

    private void fail(Throwable failure) {
        end();
        tryFailure(
                failure instanceof CallFailure known && known.code().isEmpty() ? known.withCode(errorCode) : failure);
    }

    /** Frees everything before the outcome is known, so that a listener's next call finds the connection idle. */
    private void end() {
        if (ended) {
            return;
        }
        ended = true;
        calls.onEnded(this);
        if (lease != null) {
            returnLease();
        } else if (route != null) {
            route.server().pool.forget(this);
        }
        if (pending != null) {
            pending.cancel(false);
        }
    }

    private void returnLease() {
        if (lease == null) {
            return;
        }
        Server server = Objects.requireNonNull(route).server();
        if (awaitingReply) {
            Cleanup.abandon(server, lease, loop);
        } else if (cursorId != 0) {
            Cleanup.killCursor(server, lease, command.database(), cursorCollection, cursorId);
        } else {
            server.pool.release(lease);
        }
        lease = null;
        awaitingReply = false;
    }
}

package dev.porthole.cluster;

import com.mongodb.ReadConcern;
import dev.porthole.command.Rows;
import dev.porthole.gate.Bounds;
import dev.porthole.plan.GuardedCommand;
import dev.porthole.wire.Request;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.BsonDocument;

/** Admits calls up to a bound, and holds what they share. */
final class CommandRuns {
    /** How many calls may wait, beyond those that one server's pool can carry. */
    static final int QUEUE_SIZE = 1024;

    private static final byte[] NO_FIELD = new byte[0];

    private final Topology topology;
    private final long patienceNanos;
    private final int limit;
    private final boolean retriesReads;
    private final byte[] readConcernField;
    private final byte[] shardedReadConcernField;
    private final AtomicInteger inFlight = new AtomicInteger();
    private final Map<EventLoop, Deadlines> deadlines = new ConcurrentHashMap<>();

    CommandRuns(Topology topology, ClusterUri uri, Duration patience) {
        this.topology = topology;
        patienceNanos = patience.toNanos();
        limit = (int) Math.min(Integer.MAX_VALUE, (long) uri.maxPoolSize() + QUEUE_SIZE);
        retriesReads = uri.retriesReads();
        ReadConcern concern = uri.readConcern();
        readConcernField = concern == null ? NO_FIELD : fieldOf(concern);
        // Under "available", which may be the cluster's default, a shard also reads its orphans.
        shardedReadConcernField = concern == null || concern.equals(ReadConcern.AVAILABLE)
                ? fieldOf(ReadConcern.LOCAL)
                : readConcernField;
    }

    private static byte[] fieldOf(ReadConcern concern) {
        return Request.fields(new BsonDocument("readConcern", concern.asDocument()));
    }

    Future<Void> start(GuardedCommand command, Rows rows, EventLoop loop, long deadlineNanos) {
        if (inFlight.incrementAndGet() > limit) {
            inFlight.decrementAndGet();
            return loop.newFailedFuture(Failures.busy());
        }
        CommandRun call = new CommandRun(this, command, rows, loop, deadlineNanos);
        if (loop.inEventLoop()) {
            call.start();
        } else {
            loop.execute(call::start);
        }
        return call;
    }

    void onEnded(CommandRun call) {
        deadlines(call.loop()).remove(call);
        inFlight.decrementAndGet();
    }

    Deadlines deadlines(EventLoop loop) {
        return deadlines.computeIfAbsent(loop, Deadlines::new);
    }

    Topology topology() {
        return topology;
    }

    long patienceFromNow() {
        return System.nanoTime() + patienceNanos;
    }

    boolean retriesReads() {
        return retriesReads;
    }

    /** The commands that list collections, indexes and privileges take no read concern. */
    byte[] readConcernField(Bounds bounds, boolean sharded) {
        return bounds instanceof Bounds.Metadata ? NO_FIELD : sharded ? shardedReadConcernField : readConcernField;
    }
}

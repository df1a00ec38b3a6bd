package dev.porthole.cluster;

import dev.porthole.wire.ErrorReply;
import dev.porthole.wire.Request;
import dev.porthole.wire.WireFailure;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;

/** Ends what a call leaves behind in MongoDB. The call does not wait for it. */
final class Cleanup implements Pool.Borrower {
    private static final int PAUSE_SECONDS = 1;

    /** The first kill can overtake the command that it is meant to stop. */
    private static final int KILLS = 2;

    /** A server that is gone for longer is left to its own timeouts. */
    private static final int MAX_FAILURES = 120;

    private final Pool pool;
    private final EventLoop loop;
    private final BsonDocument session;
    private int kills;
    private int failures;

    private Cleanup(Pool pool, EventLoop loop, BsonDocument session) {
        this.pool = pool;
        this.loop = loop;
        this.session = session;
    }

    /** Kills a cursor on the connection that opened it, as a load balancer requires, and then returns that. */
    static void killCursor(Pool pool, Lease lease, String database, String collection, long cursorId) {
        BsonDocument command = new BsonDocument("killCursors", new BsonString(collection))
                .append("cursors", new BsonArray(List.of(new BsonInt64(cursorId))));
        lease.connection
                .ask(new Request(database, command).with(lease.sessionField))
                .whenComplete((reply, failure) -> {
                    if (failure == null && ErrorReply.isOk(reply)) {
                        pool.release(lease);
                    } else {
                        abandon(pool, lease, lease.connection.loop());
                    }
                });
    }

    /**
     * Stops a command that is under way. MongoDB notices a closed socket only during some commands, and keeps the
     * cursor, so the session is killed too, from another connection.
     */
    static void abandon(Pool pool, Lease lease, EventLoop loop) {
        lease.connection.close();
        if (!lease.session.isEmpty()) {
            new Cleanup(pool, loop, lease.session).borrow();
        }
    }

    private void borrow() {
        Lease idle = pool.acquire(this, true);
        if (idle != null) {
            onLease(idle);
        }
    }

    @Override
    public EventLoop loop() {
        return loop;
    }

    @Override
    public void onLease(Lease lease) {
        BsonDocument command = new BsonDocument("killSessions", new BsonArray(List.of(session)));
        lease.connection.ask(new Request("admin", command)).whenComplete((reply, failure) -> {
            pool.release(lease);
            afterAttempt(failure == null);
        });
    }

    @Override
    public void onNoLease(WireFailure failure) {
        afterAttempt(false);
    }

    private void afterAttempt(boolean answered) {
        boolean again = answered ? ++kills < KILLS : ++failures < MAX_FAILURES;
        if (again && !pool.isClosed() && !loop.isShuttingDown()) {
            loop.schedule(this::borrow, PAUSE_SECONDS, TimeUnit.SECONDS);
        }
    }
}

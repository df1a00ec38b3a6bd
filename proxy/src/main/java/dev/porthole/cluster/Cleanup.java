package dev.porthole.cluster;

import dev.porthole.wire.Request;
import dev.porthole.wire.WireFailure;
import io.netty.channel.EventLoop;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;

/** Ends what a call leaves behind in MongoDB. The call does not wait for it. */
final class Cleanup implements Pool.Borrower {
    private final Pool pool;
    private final EventLoop loop;
    private final Request request;

    private Cleanup(Pool pool, EventLoop loop, Request request) {
        this.pool = pool;
        this.loop = loop;
        this.request = request;
    }

    /** Kills a cursor on the connection that opened it, as a load balancer requires, and then returns that. */
    static void killCursor(Pool pool, Lease lease, String database, String collection, long cursorId) {
        BsonDocument command = new BsonDocument("killCursors", new BsonString(collection))
                .append("cursors", new BsonArray(List.of(new BsonInt64(cursorId))));
        Request request = new Request(database, command).with(lease.sessionField);
        new Cleanup(pool, lease.connection.loop(), request).onLease(lease);
    }

    /**
     * Stops a command that is under way. MongoDB notices a closed socket only during some commands, and keeps the
     * cursor, so the session is killed too, from another connection.
     */
    static void abandon(Pool pool, Lease lease, EventLoop loop) {
        lease.connection.close();
        if (!lease.session.isEmpty()) {
            BsonDocument command = new BsonDocument("killSessions", new BsonArray(List.of(lease.session)));
            Cleanup cleanup = new Cleanup(pool, loop, new Request("admin", command));
            Lease other = pool.acquire(cleanup, true);
            if (other != null) {
                cleanup.onLease(other);
            }
        }
    }

    @Override
    public EventLoop loop() {
        return loop;
    }

    @Override
    public void onLease(Lease lease) {
        lease.connection.ask(request).whenComplete((reply, failure) -> pool.release(lease));
    }

    @Override
    public void onNoLease(WireFailure failure) {
        // The server is out of reach. Its own maxTimeMS and cursor timeout remain.
    }
}

package dev.porthole.cluster;

import dev.porthole.command.Blame;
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

    private final Server server;
    private final EventLoop loop;
    private final BsonDocument session;
    private int kills;
    private int failures;

    private Cleanup(Server server, EventLoop loop, BsonDocument session) {
        this.server = server;
        this.loop = loop;
        this.session = session;
    }

    /** Kills a cursor on the connection that opened it, as a load balancer requires, and then returns that. */
    static void killCursor(Server server, Lease lease, String database, String collection, long cursorId) {
        BsonDocument command = new BsonDocument("killCursors", new BsonString(collection))
                .append("cursors", new BsonArray(List.of(new BsonInt64(cursorId))));
        lease.connection
                .ask(new Request(database, command).with(lease.sessionField))
                .whenComplete((reply, failure) -> {
                    if (failure == null && ErrorReply.isOk(reply)) {
                        server.pool.release(lease);
                    } else {
                        abandon(server, lease, lease.connection.loop());
                    }
                });
    }

    /**
     * Stops a command that is under way. MongoDB notices a closed socket only during some commands, and keeps the
     * cursor, so the session is killed too, from another connection.
     */
    static void abandon(Server server, Lease lease, EventLoop loop) {
        lease.connection.close();
        if (!lease.session.isEmpty()) {
            new Cleanup(server, loop, lease.session).borrow();
        }
    }

    private void borrow() {
        Lease idle = server.pool.acquire(this, true);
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
            ErrorReply refusal = failure != null || ErrorReply.isOk(reply) ? null : new ErrorReply(reply);
            boolean loggedOut = refusal != null && refusal.isLoggedOut() && server.logsIn();
            if (loggedOut) {
                server.onLoggedOut(lease);
            }
            server.pool.release(lease);
            if (failure != null || loggedOut) {
                afterFailure();
            } else if (refusal != null) {
                afterRefusal(refusal);
            } else if (++kills < KILLS) {
                tryLater();
            }
        });
    }

    @Override
    public void onNoLease(WireFailure failure) {
        afterFailure();
    }

    private void afterRefusal(ErrorReply refusal) {
        server.complain("refused killSessions: " + refusal.summary()
                + ". A query whose call has ended may run on until its time limit.");
        // A server that forbids or lacks the command would say the same to every further try.
        boolean lasting = refusal.blame() == Blame.FORBIDDEN || refusal.blame() == Blame.QUERY;
        if (!lasting || refusal.isRetryable() || refusal.isOverload() || refusal.isTimeout()) {
            afterFailure();
        }
    }

    private void afterFailure() {
        if (++failures < MAX_FAILURES) {
            tryLater();
        }
    }

    private void tryLater() {
        if (!server.pool.isClosed() && !loop.isShuttingDown()) {
            loop.schedule(this::borrow, PAUSE_SECONDS, TimeUnit.SECONDS);
        }
    }
}

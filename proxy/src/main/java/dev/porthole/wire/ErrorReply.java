package dev.porthole.wire;

import dev.porthole.command.Blame;
import dev.porthole.command.ServerError;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;

/** What a reply with {@code ok: 0} says, about the command and about the server. */
public record ErrorReply(BsonDocument document) {
    private static final int UNAUTHORIZED = 13;
    private static final int REAUTHENTICATION_REQUIRED = 391;

    /** The second is how mongos may report that a shard outlasted the same limit. */
    private static final Set<Integer> TIMEOUT = Set.of(50, 202);

    private static final Set<Integer> SHUTDOWN = Set.of(91, 11600);
    private static final Set<Integer> ROLE_CHANGE = Set.of(189, 10058, 10107, 11602, 13435, 13436);

    /** A connection from mongos to a shard that broke. */
    private static final Set<Integer> SHARD_LOST = Set.of(6, 89, 384, 9001);

    /** A host that mongos could not find or choose, a majority that is not known yet, or a wait that gave up. */
    private static final Set<Integer> TRANSIENT = Set.of(7, 133, 134, 262);

    public static boolean isOk(BsonDocument reply) {
        return reply.isBoolean("ok")
                ? reply.getBoolean("ok").getValue()
                : reply.getNumber("ok", new BsonInt32(0)).intValue() != 0;
    }

    public int code() {
        return document.getNumber("code", new BsonInt32(0)).intValue();
    }

    public boolean isTimeout() {
        return TIMEOUT.contains(code());
    }

    /**
     * The connection has no login. Only the words tell that from a missing privilege, and they are matched whole, since
     * the other message quotes the caller's query.
     */
    public boolean isLoggedOut() {
        return code() == REAUTHENTICATION_REQUIRED
                || (code() == UNAUTHORIZED && text("errmsg").matches("[Cc]ommand \\w+ requires authentication"));
    }

    public Blame blame() {
        return Blame.of(code());
    }

    public boolean isShutdown() {
        return SHUTDOWN.contains(code());
    }

    /** The server is no longer what it was when it was chosen. */
    public boolean isStateChange() {
        return isShutdown() || ROLE_CHANGE.contains(code());
    }

    public boolean lostAShard() {
        return SHARD_LOST.contains(code());
    }

    public boolean isRetryable() {
        return isStateChange() || TRANSIENT.contains(code());
    }

    public boolean isOverload() {
        return hasLabel("SystemOverloadedError");
    }

    public boolean hasLabel(String label) {
        return document.getArray("errorLabels", new BsonArray()).contains(new BsonString(label));
    }

    /** Safe to log: the server's own text is left out. */
    public String summary() {
        return "MongoDB error " + code() + " (" + text("codeName") + ")";
    }

    public ServerError toServerError() {
        return new ServerError(code(), text("codeName"), text("errmsg"));
    }

    private String text(String key) {
        return document.getString(key, new BsonString("")).getValue();
    }
}

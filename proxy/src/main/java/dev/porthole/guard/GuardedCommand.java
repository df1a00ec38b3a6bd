package dev.porthole.guard;

import dev.porthole.command.Bounds;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** The only kind of command that the pool accepts, and only the guard can make one. */
public final class GuardedCommand {
    private final String database;
    private final BsonDocument body;
    private final Bounds bounds;
    private final @Nullable GuardedCommand question;

    GuardedCommand(String database, BsonDocument body, Bounds bounds) {
        this(database, body, bounds, null);
    }

    GuardedCommand(String database, BsonDocument body, Bounds bounds, @Nullable GuardedCommand question) {
        this.question = question;
        this.database = database;
        this.body = body;
        this.bounds = bounds;
    }

    public String database() {
        return database;
    }

    /** The command, less what the pool adds: {@code $db}, {@code maxTimeMS}, the session and the read settings. */
    public BsonDocument body() {
        return body;
    }

    /** An {@code explain} whose reply may allow a cheaper rewrite. This command is right without it. */
    public @Nullable GuardedCommand question() {
        return question;
    }

    public Bounds bounds() {
        return bounds;
    }
}

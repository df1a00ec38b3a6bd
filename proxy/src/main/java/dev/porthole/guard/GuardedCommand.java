package dev.porthole.guard;

import dev.porthole.command.Bounds;
import org.bson.BsonDocument;

/** The only kind of command that the pool accepts, and only the guard can make one. */
public final class GuardedCommand {
    private final String database;
    private final BsonDocument body;
    private final Bounds bounds;

    GuardedCommand(String database, BsonDocument body, Bounds bounds) {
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

    public Bounds bounds() {
        return bounds;
    }
}

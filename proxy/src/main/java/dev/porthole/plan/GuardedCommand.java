package dev.porthole.plan;

import dev.porthole.gate.Bounds;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** The only kind of command that the pool accepts, and only this package can make one. */
public final class GuardedCommand {
    /** What its reply is for. */
    public enum Purpose {
        ANSWER,
        /** An {@code explain}, for {@link ServerFacts#picked}. */
        PICK,
        /** The sort keys of the first rows, for {@link ServerFacts#scouted}. */
        SCOUT,
        /** The same with whole rows, which are the answer if no two of them tie. */
        SCOUT_OR_ANSWER,
        /** A {@code distinct}, whose values are the one row for {@link ServerFacts#scouted}. */
        VALUES
    }

    private final String database;
    private final BsonDocument body;
    private final Bounds bounds;
    private final Purpose purpose;
    private final @Nullable Object affinity;

    GuardedCommand(String database, BsonDocument body, Bounds bounds) {
        this(database, body, bounds, Purpose.ANSWER, null);
    }

    GuardedCommand(String database, BsonDocument body, Bounds bounds, Purpose purpose, @Nullable Object affinity) {
        this.database = database;
        this.body = body;
        this.bounds = bounds;
        this.purpose = purpose;
        this.affinity = affinity;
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

    public Purpose purpose() {
        return purpose;
    }

    /** Where every page must be read from one member: a value whose hash is the same for each, in every process. */
    public @Nullable Object affinity() {
        return affinity;
    }
}

package dev.porthole.plan;

import dev.porthole.command.Namespace;
import dev.porthole.gate.Bounds;
import org.bson.BsonDocument;

/** Commands for the pool's tests, made without a policy. They still have to pass the gate. */
public final class PoolCommands {
    public static final String DATABASE = "pool";

    private PoolCommands() {}

    public static GuardedCommand read(String collection, String filter, int batchSize) {
        return sample(
                collection,
                "{aggregate: '%s', pipeline: [{$match: %s}, {$limit: 100000}], cursor: {batchSize: %d}}"
                        .formatted(collection, filter, batchSize));
    }

    public static GuardedCommand readAll(String collection, Object affinity) {
        GuardedCommand any = readAll(collection);
        return new GuardedCommand(DATABASE, any.body(), any.bounds(), any.purpose(), affinity);
    }

    public static GuardedCommand readAll(String collection) {
        return read(collection, "{}", 1000);
    }

    /** Spends milliseconds on each document and matches none. A batch of no documents leaves the work to getMore. */
    public static GuardedCommand slow(String collection, int batchSize) {
        String sum = "{$reduce: {input: {$range: [0, {$add: ['$_id', 50000]}]}, initialValue: 0,"
                + " in: {$add: ['$$value', '$$this']}}}";
        return read(collection, "{$expr: {$lt: [" + sum + ", 0]}}", batchSize);
    }

    public static GuardedCommand sample(String collection, String command) {
        return new GuardedCommand(
                DATABASE,
                BsonDocument.parse(command),
                new Bounds.Sample(new Namespace(DATABASE, collection), 100_000, 600_000));
    }

    public static GuardedCommand connectionStatus() {
        return new GuardedCommand(
                "admin", BsonDocument.parse("{connectionStatus: 1}"), new Bounds.Metadata("admin", 600_000));
    }
}

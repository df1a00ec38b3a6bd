package dev.porthole.gate;

import static dev.porthole.gate.Encoded.require;

import dev.porthole.command.Bounds;
import dev.porthole.command.Bounds.Exposure;
import dev.porthole.ejson.BsonCursor;
import java.util.Map;
import java.util.Set;
import org.bson.BsonSerializationException;

/** The commands that read, each held to its bounds. They share no code with the guard that wrote the command. */
public final class ReadRules {
    private static final Set<String> FROM_POOL =
            Set.of("lsid", "$readPreference", "readConcern", "$clusterTime", "comment", "apiVersion");

    private static final Map<String, Set<String>> READS = Map.of(
            "find",
            Set.of("filter", "projection", "sort", "hint", "skip", "limit", "batchSize", "singleBatch", "allowDiskUse"),
            "aggregate",
            Set.of("pipeline", "cursor", "hint", "collation", "allowDiskUse"),
            "count",
            Set.of("query"),
            "explain",
            Set.of("verbosity"));

    private static final Map<String, Set<String>> METADATA = Map.of(
            "listCollections", Set.of("filter", "nameOnly", "authorizedCollections", "cursor"),
            "listIndexes", Set.of("cursor"),
            "connectionStatus", Set.of("showPrivileges"),
            "explain", Set.of("verbosity"));

    private static final Map<String, Set<String>> SAMPLES = Map.of("aggregate", Set.of("pipeline", "cursor"));
    private static final Set<String> SAMPLE_STAGES = Set.of("$sample", "$match", "$limit");

    private ReadRules() {}

    /** Checks the command document at {@code bodyOffset}, or throws {@link GateRefusal}. */
    public static void verify(byte[] frame, int bodyOffset, Bounds bounds) {
        try {
            Encoded.requireInert(new BsonCursor(frame, bodyOffset, frame.length), false, 0);
            Body body = new Body(frame, bodyOffset);
            switch (bounds) {
                case Bounds.Reads reads -> verifyRead(body, reads);
                case Bounds.Metadata metadata -> verifyMetadata(body, metadata);
                case Bounds.Sample sample -> verifySample(body, sample);
                case Bounds.Housekeeping _ -> throw new GateRefusal("these bounds allow no read");
            }
        } catch (BsonSerializationException e) {
            throw new GateRefusal("malformed BSON");
        }
    }

    private static void verifyRead(Body body, Bounds.Reads bounds) {
        BsonCursor command = body.command(READS, bounds.database(), bounds.maxTimeMs());
        PipelineRules pipelines = new PipelineRules(bounds.collections());
        switch (command.name()) {
            case "aggregate" -> {
                pipelines.verifyRead(body.field("pipeline"), pipelines.exposed(command.string()));
                requireLastStageLimits(body.field("pipeline"), bounds.limit());
            }
            // It returns one number, so there is nothing to project or to limit.
            case "count" ->
                new StoredRules(pipelines.exposed(command.string())).verifyScopedFilter(body.field("query"));
            case "explain" -> {
                Body find = explained(body, command, Set.of("filter", "sort", "projection", "limit"));
                verifyFind(find, pipelines.exposed(find.field("find").string()), bounds);
            }
            default -> verifyFind(body, pipelines.exposed(command.string()), bounds);
        }
    }

    private static void verifyFind(Body body, Exposure exposure, Bounds.Reads bounds) {
        StoredRules stored = new StoredRules(exposure);
        stored.verifyScopedFilter(body.field("filter"));
        require(!stored.verifyProjection(body.field("projection")), "a find cannot mask");
        Encoded.requireWithin(body.field("limit"), bounds.limit(), "limit out of bounds");
        BsonCursor sort = body.open();
        if (Encoded.seek(sort, "sort")) {
            stored.verifySort(sort);
        }
    }

    private static void verifyMetadata(Body body, Bounds.Metadata bounds) {
        BsonCursor command = body.command(METADATA, bounds.database(), bounds.maxTimeMs());
        if (command.name().equals("explain")) {
            explained(body, command, Set.of("hint"));
        }
    }

    /** The find inside an explain that only plans. */
    private static Body explained(Body body, BsonCursor command, Set<String> options) {
        require(body.field("verbosity").string().equals("queryPlanner"), "an explain that runs its query");
        BsonCursor find = Encoded.document(command);
        require(find.next() && find.name().equals("find"), "unknown command");
        while (find.next()) {
            require(options.contains(find.name()), "unknown option");
        }
        return new Body(command.bytes(), command.valueStart());
    }

    private static void verifySample(Body body, Bounds.Sample bounds) {
        BsonCursor command = body.command(SAMPLES, bounds.namespace().database(), bounds.maxTimeMs());
        require(command.string().equals(bounds.namespace().collection()), "collection out of bounds");
        for (BsonCursor stages = Encoded.array(body.field("pipeline")); stages.next(); ) {
            require(SAMPLE_STAGES.contains(Encoded.only(stages).name()), "unknown stage");
        }
        requireLastStageLimits(body.field("pipeline"), bounds.limit());
    }

    private static void requireLastStageLimits(BsonCursor pipeline, long ceiling) {
        BsonCursor stages = Encoded.array(pipeline);
        require(stages.next(), "limit missing");
        while (stages.next()) {
            // The cursor stays on the last stage.
        }
        BsonCursor last = Encoded.only(stages);
        require(last.name().equals("$limit"), "limit missing");
        Encoded.requireWithin(last, ceiling, "limit out of bounds");
    }

    private static final class Body {
        private final byte[] frame;
        private final int offset;

        Body(byte[] frame, int offset) {
            this.frame = frame;
            this.offset = offset;
        }

        BsonCursor open() {
            return new BsonCursor(frame, offset, frame.length);
        }

        /** Checks what all commands share, and gives the element that names the command. */
        BsonCursor command(Map<String, Set<String>> known, String database, long maxTimeMs) {
            BsonCursor elements = open();
            Set<String> options = elements.next() ? known.get(elements.name()) : null;
            if (options == null) {
                throw new GateRefusal("unknown command");
            }
            boolean hasDatabase = false;
            boolean hasTime = false;
            while (elements.next()) {
                String name = elements.name();
                if (name.equals("$db")) {
                    require(elements.string().equals(database), "database out of bounds");
                    hasDatabase = true;
                } else if (name.equals("maxTimeMS")) {
                    Encoded.requireWithin(elements, maxTimeMs, "maxTimeMS out of bounds");
                    hasTime = true;
                } else {
                    require(options.contains(name) || FROM_POOL.contains(name), "unknown option");
                }
            }
            require(hasDatabase, "$db missing");
            require(hasTime, "maxTimeMS missing");
            BsonCursor command = open();
            command.next();
            return command;
        }

        BsonCursor field(String name) {
            return Encoded.field(open(), name);
        }
    }
}

package dev.porthole.gate;

import static dev.porthole.gate.Encoded.require;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.ejson.BsonCursor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonSerializationException;
import org.bson.BsonType;
import org.jspecify.annotations.Nullable;

/** The commands that read, each held to its bounds.  */
public final class ReadRules {
    private static final Set<String> FROM_POOL =
            Set.of("lsid", "$readPreference", "readConcern", "$clusterTime", "comment", "apiVersion");

    private static final Map<String, Set<String>> READS = Map.of(
            "find",
            Set.of("filter", "projection", "sort", "hint", "skip", "limit", "batchSize", "collation", "allowDiskUse"),
            "aggregate",
            Set.of("pipeline", "cursor", "hint", "collation", "allowDiskUse"),
            "count",
            Set.of("query", "collation"),
            "distinct",
            Set.of("key", "query", "collation"),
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
        if (command.name().equals("explain")) {
            // Its reply holds no row, and no caller sees it.
            Body find = explained(body, command, Set.of("filter", "limit", "collation"));
            new StoredRules(bounds.exposed(find.field("find").string())).verifyScopedFilter(find.field("filter"));
            return;
        }
        verifyCollation(body.optional("collation"), bounds);
        StoredRules stored =
                new StoredRules(bounds.exposed(command.string()), body.optional("hint"), bounds.scoutedKeys());
        switch (command.name()) {
            case "aggregate" -> {
                requireLastStageLimits(body.field("pipeline"), bounds.limit());
                PipelineRules.verify(body.field("pipeline"), stored, bounds);
            }
            // It returns one number, so there is nothing to project or to limit.
            case "count" -> verifyPlainFilter(body.field("query"), stored);
            // It takes no limit, so its reply is clipped, and goes to no caller.
            case "distinct" -> {
                require(
                        bounds.scoutedKeys().equals(List.of(body.field("key").string())),
                        "a distinct that is no scout");
                stored.verifyPath(FieldPaths.root(body.field("key").string()));
                verifyPlainFilter(body.field("query"), stored);
            }
            default -> verifyFind(body, stored, bounds);
        }
    }

    private static void verifyCollation(@Nullable BsonDocument named, Bounds.Reads bounds) {
        BsonDocument collation = named == null ? null : CollectionFacts.collationOf(Bson.doc("collation", named));
        require(Objects.equals(collation, bounds.collation()), "another collation than the view was made for");
        require(
                collation == null
                        || bounds.collections().values().stream()
                                .map(Exposure::facts)
                                .allMatch(facts -> facts.kind() == CollectionFacts.Kind.ABSENT
                                        || collation.equals(facts.collation())),
                "a collection read under another's collation");
    }

    private static void verifyPlainFilter(BsonCursor filter, StoredRules stored) {
        require(!stored.exposure.scansAll(), "barrier missing");
        stored.verifyScopedFilter(filter);
    }

    private static void verifyFind(Body body, StoredRules stored, Bounds.Reads bounds) {
        verifyPlainFilter(body.field("filter"), stored);
        List<String> projected = stored.verifyProjection(body.field("projection"));
        require(projected.stream().noneMatch(stored.exposure.view()::isMasked), "a find cannot mask");
        require(stored.exposure.tracesRemoval(projected).isEmpty(), "traces of hidden data left");
        stored.verifyMissingFields(projected, Stream.of("$project"));
        Encoded.requireWithin(body.field("limit"), bounds.limit(), "limit out of bounds");
        BsonCursor sort = body.open();
        if (Encoded.seek(sort, "sort")) {
            stored.verifySort(sort);
        }
        require(stored.settlesOrder(), "an order that is not settled");
        require(!stored.isScout() || !Encoded.seek(body.open(), "skip"), "a scout that does more than filter");
    }

    private static void verifyMetadata(Body body, Bounds.Metadata bounds) {
        BsonCursor command = body.command(METADATA, bounds.database(), bounds.maxTimeMs());
        if (command.name().equals("explain")) {
            explained(body, command, Set.of("filter"));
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

        @Nullable
        BsonDocument optional(String name) {
            BsonCursor option = open();
            if (!Encoded.seek(option, name)) {
                return null;
            }
            require(option.type() == BsonType.DOCUMENT, "not a document");
            return Encoded.decoded(option).asDocument();
        }

        BsonCursor field(String name) {
            return Encoded.field(open(), name);
        }
    }
}

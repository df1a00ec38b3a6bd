package dev.porthole.gate;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.catalog.ScanFaults;
import dev.porthole.catalog.SparseRanges;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.view.CallerView;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** What a frame may do. The gate holds the encoded bytes to it. */
public sealed interface Bounds {
    Bounds HOUSEKEEPING = new Housekeeping();

    /** Handshake, login, monitoring, and ending or continuing what a bounded command began. */
    record Housekeeping() implements Bounds {}

    /**
     * A caller's query: {@code collections} are those of {@code database} that it may read.
     *
     * @param collation the one that the scopes were made for; empty for the simple one, and null if they suit any
     * @param scoutedKeys the sort keys of a command whose rows go to a reader that looks for ties in them, or none
     */
    record Reads(
            String database,
            Map<String, Exposure> collections,
            Deployment deployment,
            @Nullable BsonDocument collation,
            long limit,
            long maxTimeMs,
            List<String> scoutedKeys)
            implements Bounds {
        /** A command has one collation. A join takes its first collection's, and the gate holds the others to it. */
        public static Reads of(
                List<CallerView> callers,
                Function<Namespace, CollectionFacts> facts,
                Deployment deployment,
                long limit,
                long maxTimeMs) {
            Map<String, CollectionFacts> known = new LinkedHashMap<>();
            callers.forEach(caller -> known.put(
                    caller.view().namespace().collection(),
                    facts.apply(caller.view().namespace())));
            BsonDocument first = known.values().stream()
                    .map(CollectionFacts::collation)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
            // Naming the simple collation keeps a scope safe on a collection that was made anew with another.
            BsonDocument collation = known.size() > 1
                    ? Objects.requireNonNullElseGet(first, BsonDocument::new)
                    : first != null && first.isEmpty() ? first : null;
            boolean maybeSparse = known.values().stream().anyMatch(CollectionFacts::maybeSparse);
            Map<String, Exposure> exposures = new HashMap<>();
            for (CallerView caller : callers) {
                CallerView sent = collation != null && collation.isEmpty() ? caller : caller.underCollation();
                CollectionFacts own = facts.apply(caller.view().namespace());
                exposures.put(
                        caller.view().namespace().collection(),
                        new Exposure(
                                maybeSparse ? sent.withScope(SparseRanges.keptFromIndexes(sent.scope())) : sent,
                                own,
                                ScanFaults.of(own, deployment),
                                !deployment.sharded() || own.oneShard()));
            }
            return new Reads(
                    callers.getFirst().view().namespace().database(),
                    exposures,
                    deployment,
                    collation,
                    limit,
                    maxTimeMs,
                    List.of());
        }

        Exposure exposed(String collection) {
            Exposure exposure = collections.get(collection);
            if (exposure == null) {
                throw new GateRefusal("collection out of bounds");
            }
            return exposure;
        }

        public Reads scouting(List<String> keys, long rows) {
            return new Reads(database, collections, deployment, collation, rows, maxTimeMs, keys);
        }

        /** Whether unlike texts may be equal. */
        public boolean isCollated() {
            return collation == null || !collation.isEmpty();
        }
    }

    /** Collections, indexes and privileges, but no documents. */
    record Metadata(String database, long maxTimeMs) implements Bounds {}

    /** Whole documents, for the operator's commands alone. */
    record Sample(Namespace namespace, long limit, long maxTimeMs) implements Bounds {}
}

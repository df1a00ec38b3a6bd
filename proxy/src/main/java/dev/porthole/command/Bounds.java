package dev.porthole.command;

import java.util.Map;
import java.util.Set;
import org.bson.RawBsonDocument;

/** What a frame may do. The gate holds the encoded bytes to it. */
public sealed interface Bounds {
    Bounds HOUSEKEEPING = new Housekeeping();

    /** Where every {@code $graphLookup} puts its stored documents, for the next stage to project. */
    String GRAPH_RESULT = "found";

    /** Handshake, login, monitoring, and ending or continuing what a bounded command began. */
    record Housekeeping() implements Bounds {}

    /** A caller's query: {@code collections} are those of {@code database} that it may read. */
    record Reads(String database, Map<String, Exposure> collections, long limit, long maxTimeMs) implements Bounds {}

    /** Collections, indexes and privileges, but no documents. */
    record Metadata(String database, long maxTimeMs) implements Bounds {}

    /** Whole documents, for the operator's commands alone. */
    record Sample(Namespace namespace, long limit, long maxTimeMs) implements Bounds {}

    /**
     * The policy of one collection, as the gate needs it.
     *
     * @param masks the stage that replaces the masked values of a document
     * @param graphMasks the stage that replaces them in the documents under {@link #GRAPH_RESULT}
     */
    record Exposure(
            RawBsonDocument scope,
            Set<String> readable,
            Set<String> masked,
            RawBsonDocument masks,
            RawBsonDocument graphMasks) {}
}

package dev.porthole.policy;

import java.util.Map;
import org.bson.BsonDocument;

/** The documents of a collection that exist for a caller. */
public interface Scope {
    boolean isEmpty();

    /**
     * The filter, with each claim filled in as a literal. It must not be changed.
     *
     * @throws dev.porthole.command.Refusal if a claim is missing, null or ill-typed
     */
    BsonDocument bind(Map<String, ?> claims);
}

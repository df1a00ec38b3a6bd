package dev.porthole.plan;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.query.CollectionRead;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * What a plan depends on, beside the query.
 *
 * @param fixErrors whether to fix the order in which documents reach work that can throw. That costs a sort, so it is
 *     done only to repeat a query that did throw: which document failed first must not tell of a hidden key.
 * @param plannersPick the keys of the index that MongoDB would scan; empty if that is not one, and null before it is asked
 * @param pageKeys the sort keys of the rows that a scout found; empty if they are of no use, and null before it is sent
 */
public record ServerFacts(
        Deployment deployment,
        Map<Namespace, CollectionFacts> collections,
        long maxTimeMs,
        boolean fixErrors,
        @Nullable BsonDocument plannersPick,
        @Nullable List<List<BsonValue>> pageKeys) {
    public ServerFacts(Deployment deployment, Map<Namespace, CollectionFacts> collections, long maxTimeMs) {
        this(deployment, collections, maxTimeMs, false, null, null);
    }

    public ServerFacts picked(BsonDocument keys) {
        return new ServerFacts(deployment, collections, maxTimeMs, fixErrors, keys, pageKeys);
    }

    public ServerFacts scouted(List<List<BsonValue>> keys) {
        return new ServerFacts(deployment, collections, maxTimeMs, fixErrors, plannersPick, keys);
    }

    /** Which rows a scout finds at the page's edge depends on hidden data, and so must play no part in an error. */
    public ServerFacts fixingErrors() {
        return new ServerFacts(deployment, collections, maxTimeMs, true, plannersPick, List.of());
    }

    public ServerFacts withoutHints() {
        return new ServerFacts(deployment.onAnyMember(), collections, maxTimeMs, fixErrors, plannersPick, pageKeys);
    }

    CollectionFacts of(Namespace namespace) {
        return collections.getOrDefault(namespace, CollectionFacts.UNKNOWN);
    }

    CollectionFacts of(CollectionRead read) {
        return of(read.view().namespace());
    }
}

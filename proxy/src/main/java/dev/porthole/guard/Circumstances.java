package dev.porthole.guard;

import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import java.util.Map;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * What a rewrite depends on, beside the query.
 *
 * @param fixErrors whether to fix the order in which documents reach work that can throw. That costs a sort, so it is
 *     done only to repeat a query that did throw: which document failed first must not tell of a hidden key.
 * @param plannersPick the keys of the index that the planner would sort by; empty if none, and null if it was not asked
 */
public record Circumstances(
        Deployment deployment,
        Map<Namespace, CollectionFacts> collections,
        long maxTimeMs,
        boolean fixErrors,
        @Nullable BsonDocument plannersPick) {
    public Circumstances(
            Deployment deployment, Map<Namespace, CollectionFacts> collections, long maxTimeMs, boolean fixErrors) {
        this(deployment, collections, maxTimeMs, fixErrors, null);
    }

    /** With the reply to a command's {@link GuardedCommand#question}, which may be empty. */
    public Circumstances answered(BsonDocument explained) {
        return new Circumstances(deployment, collections, maxTimeMs, fixErrors, Plans.indexThatSorts(explained));
    }

    public Circumstances fixingErrors() {
        return new Circumstances(deployment, collections, maxTimeMs, true, plannersPick);
    }

    public Circumstances withoutHints() {
        return new Circumstances(deployment.onAnyMember(), collections, maxTimeMs, fixErrors, plannersPick);
    }

    CollectionFacts of(Read read) {
        return collections.getOrDefault(read.source().namespace(), CollectionFacts.UNKNOWN);
    }
}

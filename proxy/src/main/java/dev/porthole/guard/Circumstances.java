package dev.porthole.guard;

import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import java.util.Map;

/**
 * What a rewrite depends on, beside the query.
 *
 * @param fixErrors whether to fix the order in which documents reach work that can throw. That costs a sort, so it is
 *     done only to repeat a query that did throw: which document failed first must not tell of a hidden key.
 */
public record Circumstances(
        Deployment deployment, Map<Namespace, CollectionFacts> collections, long maxTimeMs, boolean fixErrors) {
    public Circumstances fixingErrors() {
        return new Circumstances(deployment, collections, maxTimeMs, true);
    }

    public Circumstances withoutHints() {
        Deployment anyMember = new Deployment(deployment.sharded(), false, deployment.wireVersion());
        return new Circumstances(anyMember, collections, maxTimeMs, fixErrors);
    }

    CollectionFacts of(Read read) {
        return collections.getOrDefault(read.source().namespace(), CollectionFacts.UNKNOWN);
    }
}

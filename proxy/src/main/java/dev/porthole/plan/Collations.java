package dev.porthole.plan;

import static dev.porthole.command.Names.quote;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.command.Refusal;
import dev.porthole.query.CollectionRead;
import java.util.List;
import org.bson.BsonDocument;

/** A command has one collation, and reading a collection under another than its own would change what matches. */
final class Collations {
    private Collations() {}

    /** Refuses a join whose collections are not known to have the same. */
    static void requireShared(List<CollectionRead> reads, ServerFacts server) {
        if (reads.stream().allMatch(read -> read.view().equals(reads.getFirst().view()))) {
            return;
        }
        BsonDocument shared = null;
        for (CollectionRead read : reads) {
            CollectionFacts facts = server.of(read);
            if (facts.kind() == CollectionFacts.Kind.ABSENT) {
                continue;
            } else if (facts.collation() == null) {
                throw refusal(read, "since MongoDB does not tell Porthole its collation");
            } else if (shared != null && !shared.equals(facts.collation())) {
                throw refusal(read, "which compares text by another collation");
            }
            shared = facts.collation();
        }
    }

    private static Refusal refusal(CollectionRead read, String reason) {
        return new Refusal(
                read.at,
                quote(read.view().namespace().collection()) + " cannot be joined with the rest of this query, " + reason
                        + ". Query them in separate calls.");
    }
}

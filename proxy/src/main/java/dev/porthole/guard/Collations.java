package dev.porthole.guard;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Refusal;
import java.util.List;
import org.bson.BsonDocument;

/** A command has one collation, and reading a collection under another than its own would change what matches. */
final class Collations {
    private Collations() {}

    /** The collation that all these collections have; empty for the simple one. Refuses a join that has none. */
    static BsonDocument shared(List<Read> reads, Circumstances circumstances) {
        BsonDocument shared = null;
        for (Read read : reads) {
            CollectionFacts facts = circumstances.of(read);
            if (facts == CollectionFacts.ABSENT) {
                continue;
            } else if (facts.collation == null) {
                throw refusal(read, "since MongoDB does not tell Porthole its collation");
            } else if (shared != null && !shared.equals(facts.collation)) {
                throw refusal(read, "which compares text by another collation");
            }
            shared = facts.collation;
        }
        return shared == null ? new BsonDocument() : shared;
    }

    private static Refusal refusal(Read read, String reason) {
        return new Refusal(
                read.at,
                quote(read.source().namespace().collection()) + " cannot be joined with the rest of this query, "
                        + reason + ". Query them in separate calls.");
    }
}

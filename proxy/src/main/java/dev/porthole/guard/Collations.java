package dev.porthole.guard;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Refusal;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** A joined collection is read under the collation of the first, which would change what its scope matches. */
final class Collations {
    /** Beneath these, text that stops being equal to other text makes a filter match more. */
    private static final Set<String> WIDENING =
            Set.of("$ne", "$nin", "$not", "$nor", "$gt", "$gte", "$lt", "$lte", "$expr");

    private Collations() {}

    /** Whether the command must name the simple collation. Refuses a join that no one collation can serve. */
    static boolean joinUnderSimple(List<Read> reads, Circumstances circumstances) {
        Read listed = null;
        boolean anyUnknown = circumstances.of(reads.get(0)) == CollectionFacts.ABSENT;
        for (Read read : reads) {
            CollectionFacts facts = circumstances.of(read);
            if (facts.collation == null) {
                anyUnknown |= facts != CollectionFacts.ABSENT;
            } else if (listed == null) {
                listed = read;
            } else if (!facts.collation.equals(circumstances.of(listed).collation)) {
                throw refusal(read);
            }
        }
        if (!anyUnknown && listed != null && circumstances.of(listed).collated) {
            return false;
        }
        for (Read read : reads) {
            if (circumstances.of(read).collated && couldWiden(read.scoped.scope(), false)) {
                throw refusal(read);
            }
        }
        return true;
    }

    private static boolean couldWiden(BsonValue part, boolean beneathWidening) {
        if (part instanceof BsonDocument document) {
            return document.entrySet().stream()
                    .anyMatch(entry ->
                            couldWiden(entry.getValue(), beneathWidening || WIDENING.contains(entry.getKey())));
        } else if (part instanceof BsonArray items) {
            return items.stream().anyMatch(item -> couldWiden(item, beneathWidening));
        }
        return beneathWidening && part.isString();
    }

    private static Refusal refusal(Read read) {
        return new Refusal(
                read.at,
                quote(read.source().namespace().collection())
                        + " cannot be joined with the rest of this query, which may compare text by another collation."
                        + " Query them in separate calls.");
    }
}

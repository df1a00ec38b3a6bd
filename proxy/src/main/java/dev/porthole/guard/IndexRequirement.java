package dev.porthole.guard;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.FieldPaths;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.guard.CollectionFacts.Index;
import java.util.List;

/** A policy's {@code requireIndex}. It is judged from the indexes alone, so no document can change the verdict. */
final class IndexRequirement {
    private static final String WILDCARD = "$**";

    private IndexRequirement() {}

    /** @param stopsEarly whether the read ends after a page, whatever the documents hold */
    static void check(Read read, CollectionFacts facts, Constraints constraints, boolean stopsEarly) {
        if (stopsEarly || facts == CollectionFacts.ABSENT || constraints.isServedBy(path -> isIndexed(facts, path))) {
            return;
        }
        List<String> indexed = read.source().rules.filterable().stream()
                .filter(path -> isIndexed(facts, path) && !read.source().isMasked(path))
                .toList();
        throw new Refusal(
                read.at,
                "This would scan all of " + quote(read.source().namespace().collection()) + ", which is not allowed."
                        + " Filter first by a value, a list or a range of an indexed field: " + Names.list(indexed)
                        + ".");
    }

    private static boolean isIndexed(CollectionFacts facts, String path) {
        if (facts == CollectionFacts.UNKNOWN) {
            return path.equals(Bson.ID);
        }
        for (Index index : facts.indexes) {
            String first = index.paths().get(0);
            boolean underWildcard = first.endsWith("." + WILDCARD)
                    && FieldPaths.covers(first.substring(0, first.length() - WILDCARD.length() - 1), path);
            if (index.searchable() && (first.equals(path) || first.equals(WILDCARD) || underWildcard)) {
                return true;
            }
        }
        return false;
    }
}

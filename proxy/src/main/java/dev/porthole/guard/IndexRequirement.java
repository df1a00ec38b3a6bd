package dev.porthole.guard;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.guard.CollectionFacts.Index;
import java.util.List;

/** A policy's {@code requireIndex}. It is judged from the indexes alone, so no document can change the verdict. */
final class IndexRequirement {
    private static final String WILDCARD = "$**";

    /** A read that needs no index may go this far, and no further. */
    private static final long MAX_UNINDEXED_ROWS = 10_000;

    private IndexRequirement() {}

    /** Whether the steps read no more than the first rows, whatever the documents hold. */
    static boolean takesFirstRows(List<Step> steps, long pageEnd) {
        long skipped = 0;
        for (Step step : steps) {
            if (step instanceof Step.Plain slice && slice.flow() == Step.Flow.SLICE) {
                String name = slice.stage().getFirstKey();
                long count = slice.stage().getNumber(name).longValue();
                if (name.equals("$skip")) {
                    skipped += count;
                } else if (skipped + count <= MAX_UNINDEXED_ROWS) {
                    return true;
                }
            } else if (step.flow() != Step.Flow.EACH) {
                return false;
            }
        }
        return pageEnd <= MAX_UNINDEXED_ROWS - skipped;
    }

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
        if (facts.idIsUnique && path.equals(Bson.ID)) {
            return true;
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

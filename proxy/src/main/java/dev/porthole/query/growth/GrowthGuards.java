package dev.porthole.query.growth;

import dev.porthole.query.Stage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;

/** The guards on which one pass over a query relies. They are written only once that pass has succeeded. */
final class GrowthGuards {
    private record Insertion(List<Stage> steps, int position, List<Stage> guard) {}

    /** The calls of {@code $range} that must be held to the computed length. */
    final Set<BsonDocument> ranges = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The options of each {@code $reduce} whose value must be held to that length. */
    final Set<BsonDocument> folds = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The options of each {@code $reduce} that nests its value deeper at each step, and the most steps it may take. */
    final IdentityHashMap<BsonDocument, Long> deepeningFolds = new IdentityHashMap<>();

    /** The calls that must be held to {@link GrowthBudget#MAX_REPLACED_BYTES}. */
    final Set<BsonDocument> replacements = Collections.newSetFromMap(new IdentityHashMap<>());

    private final List<Insertion> insertions = new ArrayList<>();

    /** The positions in one pipeline must come in order. */
    void insert(List<Stage> steps, int position, List<Stage> guard) {
        insertions.add(new Insertion(steps, position, guard));
    }

    void write(int computedLength) {
        ranges.forEach(range -> LengthGuard.limitRange(range, computedLength));
        folds.forEach(fold -> LengthGuard.limitFold(fold, computedLength));
        deepeningFolds.forEach(LengthGuard::limitSteps);
        replacements.forEach(call -> LengthGuard.limitReplacement(call, GrowthBudget.MAX_REPLACED_BYTES));
        insertions.reversed().forEach(each -> each.steps().addAll(each.position(), each.guard()));
    }
}

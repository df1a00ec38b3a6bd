package dev.porthole.plan;

import static dev.porthole.command.Names.quote;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.command.Bson;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.gate.Exposure;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.Stage;
import java.util.List;
import org.bson.BsonDocument;

/** A policy's {@code requireIndex}. It is judged from the keys of the indexes alone, so no document can change the verdict. */
final class IndexRequirement {
    /** A read that needs no index may go this far, with one row more to tell of a next page. */
    private static final long MAX_UNINDEXED_ROWS = 10_001;

    private IndexRequirement() {}

    /** Refuses the plan, or gives it back as it is. */
    static ReadPlan check(ReadPlan plan) {
        // The second part of a split read has the filters of the first, which has passed.
        boolean isCallers =
                plan.site().planner().query.reads().contains(plan.site().read());
        if (plan.exposure().view().rules.requireIndex() && isCallers && !stopsEarly(plan)) {
            check(plan.site().read(), new IndexUse(plan));
        }
        return plan;
    }

    /** Whether the read ends after its first rows, whatever the documents hold. */
    private static boolean stopsEarly(ReadPlan plan) {
        int sort = SortAhead.indexOfMovableSort(plan);
        List<Stage> others = (sort < 0 ? plan : plan.withoutStage(sort)).stages();
        FirstRows first = FirstRows.takenBy(plan.withStages(others), 0);
        if (!plan.filters().isEmpty()
                || plan.site().joinedBy() != null
                || first == null
                || first.count() > MAX_UNINDEXED_ROWS
                || others.stream()
                        .takeWhile(stage -> stage.flow() != Stage.Flow.SLICE)
                        .anyMatch(stage -> stage.flow() == Stage.Flow.FILTER)) {
            return false;
        }
        IndexUse indexes = new IndexUse(plan);
        if (sort < 0) {
            return plan.exposure().ranksById()
                    || (plan.site().mayHint()
                            && plan.exposure()
                                    .allowsHint(Bson.doc(Exposure.NATURAL, Bson.ONE), new BsonDocument(), false));
        }
        BsonDocument keys = ((Stage.Sort) plan.stages().get(sort)).keys();
        return (plan.site().isFirst() && indexes.givesOrder(keys))
                || (plan.exposure().ranksById() && indexes.givesOrder(SortAhead.settled(keys, indexes)));
    }

    static void check(CollectionRead read, IndexUse indexes) {
        if (indexes.facts().kind() == CollectionFacts.Kind.ABSENT
                || indexes.constraints().isServedBy(indexes::searches)) {
            return;
        }
        List<String> indexed = read.view().rules.filterable().stream()
                .filter(path -> indexes.searches(path) && !read.view().isMasked(path))
                .toList();
        throw new Refusal(
                read.at,
                "This would scan all of " + quote(read.view().namespace().collection()) + ", which is not allowed."
                        + " Filter first by a value, a list or a range of an indexed field: " + Names.list(indexed)
                        + ".");
    }
}

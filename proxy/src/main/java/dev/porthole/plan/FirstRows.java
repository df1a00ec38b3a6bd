package dev.porthole.plan;

import dev.porthole.gate.Barrier;
import dev.porthole.query.CheckedQuery;
import dev.porthole.query.Stage;
import org.jspecify.annotations.Nullable;

/**
 * How far into its input a pipeline reads, where it stops early.
 *
 * @param count the rows that it asks for
 * @param isExact whether no stage on the way drops or repeats a row
 */
record FirstRows(long count, boolean isExact) {
    /** For the stages from an index on, and null if one of them needs all its input. */
    static @Nullable FirstRows takenBy(ReadPlan plan, int from) {
        long skipped = 0;
        boolean isExact = true;
        CheckedQuery query = plan.site().planner().query;
        for (Stage stage : plan.stages().subList(from, plan.stages().size())) {
            if (stage instanceof Stage.Plain slice && slice.flow() == Stage.Flow.SLICE) {
                long count = slice.body().asNumber().longValue();
                if (slice.name().equals("$limit")) {
                    return new FirstRows(skipped + count, isExact);
                }
                skipped = Math.min(skipped + count, Barrier.CUTS_NOTHING);
            } else if (stage.flow() != Stage.Flow.EACH && stage.flow() != Stage.Flow.FILTER) {
                return null;
            }
            isExact &= stage.flow() != Stage.Flow.FILTER
                    && !(stage instanceof Stage.Plain plain && plain.name().equals("$unwind"))
                    && !(stage instanceof Stage.Join join && join.name().equals("$unionWith"));
        }
        return plan.site().isFirst() ? new FirstRows(skipped + query.skip() + query.limit() + 1, isExact) : null;
    }
}

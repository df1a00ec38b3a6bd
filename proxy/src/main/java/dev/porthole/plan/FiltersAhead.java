package dev.porthole.plan;

import dev.porthole.query.Stage;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonDocument;

/** Moves the harmless conditions beside the scope, where indexes can serve them. */
final class FiltersAhead {
    private FiltersAhead() {}

    static ReadPlan apply(ReadPlan plan) {
        List<BsonDocument> moved = new ArrayList<>();
        List<Stage> stages = new ArrayList<>();
        for (Stage stage : plan.stages()) {
            if (!(stage instanceof Stage.Match match)) {
                stages.add(stage);
                continue;
            }
            List<Stage.Condition> left = new ArrayList<>();
            for (Stage.Condition condition : match.conditions()) {
                if (plan.mayMoveAhead()
                        && condition.movable()
                        && !plan.exposure().faults().affect(condition.filter())) {
                    moved.add(plan.site().planner().safeFromSparseIndexes(condition.filter()));
                } else if (!condition.aheadOnly()) {
                    left.add(condition);
                }
            }
            if (!left.isEmpty()) {
                stages.add(new Stage.Match(left));
            }
        }
        return plan.withFilters(moved).withStages(stages);
    }
}

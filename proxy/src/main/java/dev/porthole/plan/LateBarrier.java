package dev.porthole.plan;

import dev.porthole.gate.Exposure;
import dev.porthole.query.Stage;
import java.util.stream.Stream;

/** Leaves the barrier to the first stage that needs one, so that MongoDB can stop early or group from an index. */
final class LateBarrier {
    private LateBarrier() {}

    static ReadPlan apply(ReadPlan plan) {
        boolean meetsFault = Stream.concat(
                        plan.site().outside().stream(),
                        Stage.conditions(plan.stages()).map(Stage.Condition::filter))
                .anyMatch(plan.exposure().faults()::affectLater);
        // A filter that joins a hinted scan can change its bounds, and so its order.
        boolean meetsHint = Exposure.namesAnIndex(plan.order().hint())
                && Stage.conditions(plan.stages()).findAny().isPresent();
        return meetsFault || meetsHint || !plan.mayMoveAhead() ? plan : plan.withLateBarrier();
    }
}

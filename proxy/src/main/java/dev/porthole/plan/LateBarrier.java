package dev.porthole.plan;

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
        return meetsFault || !plan.mayMoveAhead() ? plan : plan.withLateBarrier();
    }
}

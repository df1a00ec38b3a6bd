package dev.porthole.plan;

import dev.porthole.command.Bson;
import dev.porthole.command.FilterSyntax;
import dev.porthole.query.Stage;

/** Drops an order that nothing can show. */
final class UnseenOrder {
    private UnseenOrder() {}

    static ReadPlan apply(ReadPlan plan) {
        return plan.order().standIn() && (readsOneRow(plan) || plan.neededBy(plan.stages()) == Stage.Order.ANY)
                ? plan.withOrder(ScanOrder.ANY)
                : plan;
    }

    static boolean readsOneRow(ReadPlan plan) {
        return plan.exposure().hasStoredIds()
                && plan.filters().stream().anyMatch(filter -> FilterSyntax.pins(filter, Bson.ID));
    }
}

package dev.porthole.plan;

import dev.porthole.command.Bson;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.Stage;

/** Lets an index step from one value of a path to the next, without reading the documents between. */
final class ValuesFromIndex {
    private ValuesFromIndex() {}

    static ReadPlan apply(ReadPlan plan) {
        CollectionRead.Shortcut shortcut = plan.site().read().shortcut;
        boolean applies = shortcut != null
                && plan.mayMoveAhead()
                && plan.exposure().facts().isCollection()
                && !(plan.stages().getFirst() instanceof Stage.Match);
        return shortcut != null
                        && applies
                        && new IndexUse(plan)
                                .givingOrder(Bson.doc(shortcut.path(), Bson.ONE))
                                .findAny()
                                .isPresent()
                ? plan.withStages(shortcut.stages())
                : plan;
    }
}

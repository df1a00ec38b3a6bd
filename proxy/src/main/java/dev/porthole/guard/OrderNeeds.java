package dev.porthole.guard;

import dev.porthole.guard.Step.Hazard;
import dev.porthole.guard.Step.Order;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Works back from the end of a pipeline to find where the order of documents matters.
 *
 * @param collated whether unlike strings can be equal, so that a group's key shows which came first
 */
record OrderNeeds(boolean fixErrors, boolean collated) {
    /** What is needed before each step, and lastly after them all. */
    List<Order> along(List<Step> steps, Order atEnd) {
        List<Order> needs = new ArrayList<>(Collections.nCopies(steps.size() + 1, atEnd));
        for (int i = steps.size() - 1; i >= 0; i--) {
            needs.set(i, before(steps.get(i), needs.get(i + 1)));
        }
        return needs;
    }

    private Order before(Step step, Order after) {
        // What is a constant inside a join can still throw once for each document outside it.
        boolean bindsVariables =
                step instanceof Step.Join join && join.options().containsKey("let");
        if (fixErrors && (step.hazard() == Hazard.THROWS || bindsVariables)) {
            return Order.FIXED;
        } else if (step instanceof Step.Sort sort && sort.identity() == Stream.Identity.CONTENT) {
            // Contents that tie can still look different, as 1.0 and 1.00 do.
            return after == Order.ANY ? Order.ANY : Order.BLIND;
        } else if (step instanceof Step.Group group) {
            return collated && !group.stage().containsKey("$count")
                    ? group.needs().or(Order.BLIND)
                    : group.needs();
        } else if (step instanceof Step.Graph) {
            // MongoDB caches its searches imperfectly, and so can find more for the first row than for the others.
            return after.or(Order.BLIND);
        } else if (step instanceof Step.Facet facet) {
            return facet.branches().values().stream()
                    .map(branch -> along(branch, Order.FIXED).get(0))
                    .reduce(Order.ANY, Order::or);
        }
        return switch (step.flow()) {
            case EACH, FILTER -> after;
            case SLICE, WINDOW -> Order.FIXED;
            case SAMPLE, ALL -> Order.ANY;
        };
    }
}

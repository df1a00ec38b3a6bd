package dev.porthole.plan;

import dev.porthole.hazard.ComputedNumbers;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Hazard;
import dev.porthole.query.Stage.Order;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.bson.BsonString;

/**
 * Works back from the end of a pipeline to find where the order of rows matters.
 *
 * @param collated whether unlike strings can be equal, so that a group's key shows which came first
 */
record OrderNeeds(boolean fixErrors, boolean collated) {
    /** What is needed before each stage, and lastly after them all. */
    List<Order> along(List<Stage> stages, ComputedNumbers atStart, Order atEnd) {
        List<ComputedNumbers> numbers = numbersAlong(stages, atStart);
        List<Order> needs = new ArrayList<>(Collections.nCopies(stages.size() + 1, atEnd));
        for (int i = stages.size() - 1; i >= 0; i--) {
            needs.set(i, before(stages.get(i), numbers.get(i), needs.get(i + 1)));
        }
        return needs;
    }

    /** Those in the rows before each stage. */
    static List<ComputedNumbers> numbersAlong(List<Stage> stages, ComputedNumbers atStart) {
        List<ComputedNumbers> numbers = new ArrayList<>(List.of(atStart));
        for (Stage stage : stages) {
            ComputedNumbers before = numbers.getLast();
            numbers.add(
                    switch (stage) {
                        case Stage.Match _, Stage.Sort _, Stage.Keep _ -> before;
                        case Stage.Plain plain -> before.after(plain.name(), plain.body());
                        case Stage.Group group -> before.after(group.name(), group.body());
                        case Stage.Join join
                        when join.options().get("as") instanceof BsonString as -> before.with(as.getValue());
                        case Stage.Join _, Stage.Graph _, Stage.Facet _ -> ComputedNumbers.ALL;
                    });
        }
        return numbers;
    }

    private Order before(Stage stage, ComputedNumbers numbers, Order after) {
        // What is a constant inside a join can still throw once for each document outside it.
        boolean bindsVariables =
                stage instanceof Stage.Join join && join.options().containsKey("let");
        if (fixErrors && (stage.hazard() == Hazard.THROWS || bindsVariables)) {
            return Order.FIXED;
        }
        return switch (stage) {
            // Contents that tie can still look different, as 1.0 and 1.00 do.
            case Stage.Sort sort ->
                after != Order.ANY && sort.identity() == Stage.Identity.CONTENT && numbers.any()
                        ? Order.BLIND
                        : Order.ANY;
            case Stage.Group group ->
                (collated && !group.name().equals("$count")) || numbers.reach(group.name(), group.body())
                        ? group.needs().or(Order.BLIND)
                        : group.needs();
            // MongoDB caches its searches imperfectly, and so can find more for the first row than for the others.
            case Stage.Graph _ -> after.or(Order.BLIND);
            case Stage.Facet facet ->
                facet.branches().values().stream()
                        .map(branch -> along(branch, numbers, Order.FIXED).getFirst())
                        .reduce(Order.ANY, Order::or);
            default ->
                switch (stage.flow()) {
                    case EACH, FILTER -> after;
                    case SLICE, WINDOW -> Order.FIXED;
                    case SAMPLE, ALL -> Order.ANY;
                };
        };
    }
}

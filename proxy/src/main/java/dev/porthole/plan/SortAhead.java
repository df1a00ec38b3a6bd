package dev.porthole.plan;

import dev.porthole.catalog.Index;
import dev.porthole.command.Bson;
import dev.porthole.gate.Exposure;
import dev.porthole.query.Stage;
import java.util.Objects;
import java.util.Optional;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.jspecify.annotations.Nullable;

/** Moves the caller's first sort to the stored documents, where an index can serve it. */
final class SortAhead {
    private SortAhead() {}

    static ReadPlan apply(ReadPlan plan) {
        int at = indexOfMovableSort(plan);
        if (at < 0) {
            return plan;
        }
        ReadPlan without = plan.withoutStage(at);
        IndexUse indexes = new IndexUse(plan);
        ScanOrder order = orderFor(((Stage.Sort) plan.stages().get(at)).keys(), without, indexes);
        // With no index to help, it would sort rows that a filter drops.
        boolean crossesWork = plan.stages().subList(0, at).stream()
                .anyMatch(stage -> stage instanceof Stage.Match || stage.hazard() != Stage.Hazard.NONE);
        return order == null || (crossesWork && !indexes.givesOrder(Objects.requireNonNull(order.sort())))
                ? plan
                : without.withOrder(order);
    }

    private static @Nullable ScanOrder orderFor(BsonDocument keys, ReadPlan plan, IndexUse indexes) {
        Exposure exposure = plan.exposure();
        if (plan.neededBy(plan.stages()) == Stage.Order.ANY) {
            return ScanOrder.sorted(keys);
        }
        // A limit would make an index that holds arrays sort in memory, with ties that differ from page to page.
        if (plan.site().mayHint() && FirstRows.takenBy(plan, 0) == null) {
            Optional<Index> index = indexes.givingOrder(keys)
                    .filter(each ->
                            !indexes.hasRival(each) && exposure.allowsHint(each.keys(), Bson.all(plan.filters()), true))
                    .findFirst();
            if (index.isPresent()) {
                return new ScanOrder(keys, index.get().keys(), false, false);
            }
        }
        return exposure.ranksById() ? ScanOrder.sorted(settled(keys, indexes)) : null;
    }

    /** With {@code _id} last, in the direction in which an index has it. */
    static BsonDocument settled(BsonDocument keys, IndexUse indexes) {
        if (keys.containsKey(Bson.ID)) {
            return keys;
        }
        BsonDocument down = keys.clone().append(Bson.ID, new BsonInt32(-1));
        return indexes.givesOrder(down) ? down : keys.clone().append(Bson.ID, Bson.ONE);
    }

    /** Negative unless the first sort can be asked of the stored documents, and they have no other order yet. */
    static int indexOfMovableSort(ReadPlan plan) {
        for (int i = 0; i < plan.stages().size() && plan.order().standIn() && plan.mayMoveAhead(); i++) {
            if (plan.stages().get(i) instanceof Stage.Sort sort) {
                return sort.movable() ? i : -1;
            }
        }
        return -1;
    }
}

package dev.porthole.plan;

import dev.porthole.command.Bson;
import dev.porthole.query.Stage;
import org.bson.BsonDocument;

/** Lets the scan of an index stand in for a sort. Its ties then come in the index's order, however many they are. */
final class SortByScan {
    private SortByScan() {}

    static ReadPlan apply(ReadPlan plan) {
        int at = SortAhead.indexOfMovableSort(plan);
        // A filter that MongoDB moves to the scan would bound it, and so change where it meets an array.
        if (at < 0
                || !plan.site().mayHint()
                || FirstRows.takenBy(plan, at + 1) == null
                || plan.movableByMongoDb().findAny().isPresent()) {
            return plan;
        }
        BsonDocument keys = ((Stage.Sort) plan.stages().get(at)).keys();
        IndexUse indexes = new IndexUse(plan);
        return indexes.givingOrder(keys)
                .filter(index -> !keys.containsKey(Bson.ID)
                        && indexes.scansInOrder(index, keys)
                        && !indexes.hasRival(index)
                        && plan.exposure().allowsHint(index.keys(), Bson.all(plan.filters()), false))
                .findFirst()
                .map(index -> plan.withoutStage(at).withOrder(ScanOrder.hinted(index.keys())))
                .orElse(plan);
    }
}

package dev.porthole.plan;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.gate.Exposure;
import dev.porthole.gate.MissingFields;
import dev.porthole.hazard.ComputedNumbers;
import dev.porthole.query.Stage;
import dev.porthole.view.CallerView;
import dev.porthole.view.CollectionView;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;

/** Writes the plan of one read as stages. */
final class ReadEncoder {
    private static final Stage CONTENT_SORT =
            new Stage.Sort(new BsonDocument(), Stage.Hazard.NONE, false, Stage.Identity.CONTENT);

    private ReadEncoder() {}

    static BsonArray write(ReadPlan plan) {
        Exposure exposure = plan.exposure();
        BsonArray written = new BsonArray();

        BsonDocument sort = plan.order().sort();
        if (sort != null) {
            written.add(doc("$sort", sort));
        }
        Set<String> projected = plan.projected();
        if (projected != null) {
            CollectionView view = exposure.view();
            boolean isAll = projected.equals(view.readable);
            written.add(doc("$project", isAll ? view.projection : CollectionView.projectionOf(projected)));
            if (!view.rules.masks().isEmpty() && projected.stream().anyMatch(view::isMasked)) {
                written.add(view.masks);
            }
            written.addAll(exposure.tracesRemoval(isAll ? view.readable : projected));
        }

        List<Stage> stages = new ArrayList<>(plan.stages());
        if (plan.order().byContent()) {
            stages.addFirst(CONTENT_SORT);
        }
        // A mask makes a filter on its field sensitive, whether or not anything else is hidden.
        StageWriter writer = new StageWriter(
                plan.site().planner(),
                written,
                exposure.needsBarrier() || !exposure.view().rules.masks().isEmpty(),
                plan.site().outside());
        // MongoDB moves stages into the unpacking of a time series, and a $sample there passes over the scope.
        if (plan.barrierFirst() || (projected != null && exposure.facts().maybeSeries() && !stages.isEmpty())) {
            writer.barrier();
        }
        writer.write(stages, ComputedNumbers.NONE, plan.site().atEnd());

        BsonDocument conditions = Bson.all(plan.filters());
        Collection<String> passedOn =
                projected != null ? projected : MissingFields.toldFromNullBy(((Stage.Group) stages.getFirst()).body());
        if (MissingFields.mayShow(
                exposure,
                conditions,
                passedOn,
                written.stream().map(stage -> stage.asDocument().getFirstKey()))) {
            conditions = Bson.all(List.of(conditions, MissingFields.FETCH));
        }
        if (!exposure.caller().scope().isEmpty() || !conditions.isEmpty()) {
            written.addFirst(doc("$match", besideScope(conditions, exposure.caller())));
        }
        if (exposure.scansAll()) {
            written.addFirst(StageWriter.BARRIER);
        }
        return written;
    }

    static BsonDocument besideScope(BsonDocument conditions, CallerView caller) {
        if (caller.scope().isEmpty()) {
            return conditions;
        }
        return conditions.isEmpty() ? caller.encodedScope() : Bson.call("$and", caller.encodedScope(), conditions);
    }
}

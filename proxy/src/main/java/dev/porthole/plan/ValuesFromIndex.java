package dev.porthole.plan;

import static dev.porthole.command.Bson.ID;
import static dev.porthole.command.Bson.call;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.gate.Exposure;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Hazard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonType;
import org.bson.BsonValue;

/**
 * Lets an index step from one value of a path to the next, without reading the documents between. Only the
 * {@code distinct} command does so on arrays. It can neither page nor tell null from missing, so it serves as a scout.
 */
final class ValuesFromIndex {
    private ValuesFromIndex() {}

    static ReadPlan apply(ReadPlan plan) {
        CollectionRead.Shortcut shortcut = plan.site().read().shortcut;
        Exposure exposure = plan.exposure();
        if (shortcut == null
                || !plan.mayMoveAhead()
                || !exposure.facts().isCollection()
                || plan.stages().getFirst() instanceof Stage.Match
                || new IndexUse(plan)
                        .givingOrder(doc(shortcut.path(), Bson.ONE))
                        .findAny()
                        .isEmpty()) {
            return plan;
        }
        List<List<BsonValue>> found = plan.site().planner().server.pageKeys();
        if (found == null && mayScout(plan, shortcut.path())) {
            return plan.sentFor(GuardedCommand.Purpose.VALUES, new ReadPlan.Scout(List.of(shortcut.path()), 1));
        }
        return found == null || found.isEmpty()
                ? plan.withStages(shortcut.stages())
                : listing(found.getFirst(), shortcut.path(), plan);
    }

    /**
     * The command counts a shard's orphans, and keeps any one of the texts that a collation makes equal. From an index it
     * also takes an array within an array apart, so either nothing can change its plan, or the policy says there is none.
     */
    private static boolean mayScout(ReadPlan plan, String path) {
        Exposure exposure = plan.exposure();
        boolean hasOnePlan =
                exposure.caller().scope().isEmpty() && plan.filters().isEmpty();
        boolean isFlat = exposure.view().rules.fieldTypes().getOrDefault(path, FieldType.ARRAY) != FieldType.ARRAY;
        return (hasOnePlan || isFlat)
                && exposure.unspread()
                && !exposure.scansAll()
                && !plan.site().planner().bounds.isCollated();
    }

    /** Has MongoDB put the values in order, along with null if a document really holds one. */
    private static ReadPlan listing(List<BsonValue> values, String path, ReadPlan plan) {
        BsonArray present = new BsonArray(values.stream()
                .filter(value -> !value.isNull() && value.getBsonType() != BsonType.UNDEFINED)
                .toList());
        BsonValue all =
                call("$concatArrays", doc("$literal", present), Bson.map(text("$nulls"), "count", BsonNull.VALUE));
        List<BsonDocument> filters = new ArrayList<>(plan.filters());
        filters.add(doc(path, doc("$type", text("null"))));
        return plan.withFilters(filters)
                .withStages(List.of(
                        new Stage.Group(doc("$count", text("n")), Hazard.NONE, Stage.Order.ANY, true, null, List.of()),
                        // It gives a row even where nothing was counted.
                        new Stage.Facet(Map.of("nulls", List.of()), Hazard.NONE),
                        new Stage.Plain(doc("$project", doc(ID, all)), Stage.Flow.EACH, Hazard.THROWS),
                        new Stage.Plain(doc("$unwind", text("$_id")), Stage.Flow.EACH, Hazard.NONE),
                        new Stage.Sort(new BsonDocument(), Hazard.NONE, false, Stage.Identity.CONTENT)));
    }
}

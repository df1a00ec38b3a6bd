package dev.porthole.query.check;

import static dev.porthole.command.Bson.call;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.query.Stage;
import dev.porthole.query.check.FieldStages.Entry;
import dev.porthole.view.PathChanges;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;

/** Checks the projection of a find: a {@code $project}, but for its own form of {@code $slice}. */
public final class FindProjection {
    private static final Map<BsonValue, BsonValue> FLAGS_AS_TEXT = Map.of(
            Bson.text("1"), Bson.ONE,
            Bson.text("true"), Bson.ONE,
            Bson.text("0"), Bson.ZERO,
            Bson.text("false"), Bson.ZERO);

    private FindProjection() {}

    /** Gives the step that takes the slices, if there are any, which must come last. */
    public static List<Stage> check(PipelineCheck place, BsonDocument projection, Location at) {
        Map<String, Function<BsonString, BsonValue>> slices = new LinkedHashMap<>();
        boolean includes = false;
        for (Entry entry : FieldStages.entries(projection, at)) {
            entry.parent().put(entry.key(), FLAGS_AS_TEXT.getOrDefault(entry.value(), entry.value()));
            BsonDocument operator = entry.value() instanceof BsonDocument document ? document : new BsonDocument();
            BsonValue slice = operator.size() == 1 ? operator.get("$slice") : null;
            if (operator.containsKey("$elemMatch")) {
                throw new Refusal(
                        entry.at().key("$elemMatch"),
                        "$elemMatch is not available in a projection. Write {\"$filter\": {\"input\": \"$field\","
                                + " \"cond\": {\"$eq\": [\"$$this.key\", value]}}}.");
            } else if (slice != null && isFindForm(slice)) {
                place.work().read(entry.path(), entry.at());
                slices.put(entry.path(), slicing(slice, entry.at().key("$slice")));
                entry.parent().put(entry.key(), Bson.ONE);
            } else {
                includes |= !entry.isExclusion() || !entry.path().equals(Bson.ID);
            }
        }
        // Slices alone leave the other fields in place.
        if (includes || (slices.isEmpty() && !projection.isEmpty())) {
            FieldStages.project(place, projection, at);
        } else if (projection.containsKey(Bson.ID) && !slices.containsKey(Bson.ID)) {
            FieldStages.unset(place, Bson.text(Bson.ID), at);
        }
        return slices.isEmpty()
                ? List.of()
                : List.of(new Stage.Plain(PathChanges.stage(slices), Stage.Flow.EACH, Stage.Hazard.SENSITIVE));
    }

    private static boolean isFindForm(BsonValue slice) {
        return slice.isNumber()
                || (slice instanceof BsonArray pair
                        && pair.size() == 2
                        && pair.stream().allMatch(BsonValue::isNumber));
    }

    private static Function<BsonString, BsonValue> slicing(BsonValue slice, Location at) {
        List<BsonValue> written = slice instanceof BsonArray pair ? pair : List.of(slice);
        BsonInt32 first = new BsonInt32((int) written.get(0).asNumber().doubleValue());
        BsonInt32 last =
                new BsonInt32((int) written.get(written.size() - 1).asNumber().doubleValue());
        if (written.size() == 2 && last.getValue() < 1) {
            throw new Refusal(at, "$slice takes a count, or [skip, count] with a count of 1 or more.");
        }
        return value -> Bson.cond(
                Bson.isArray(value),
                written.size() == 1 ? call("$slice", value, first) : call("$slice", value, first, last),
                value);
    }
}

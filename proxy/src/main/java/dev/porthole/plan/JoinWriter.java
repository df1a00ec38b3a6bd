package dev.porthole.plan;

import static dev.porthole.command.Bson.doc;

import dev.porthole.catalog.ScanFaults;
import dev.porthole.command.Bson;
import dev.porthole.command.Refusal;
import dev.porthole.query.Stage;
import java.util.List;
import java.util.Objects;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;

/** Writes a {@code $lookup} or a {@code $unionWith}, whose read has a plan of its own. */
final class JoinWriter {
    private static final int WIRE_VERSION_7_0 = 21;

    private JoinWriter() {}

    /** @param after what is needed of the order of the rows that follow it */
    static BsonDocument write(
            Planner planner,
            Stage.Join join,
            @Nullable Stage next,
            Stage.Order after,
            List<BsonDocument> laterFilters) {
        BsonDocument options = join.options().clone();
        String joinedBy = options.get("foreignField") instanceof BsonString field ? field.getValue() : null;
        requireJoinable(planner, join, joinedBy);
        // A list shows the order of its rows, unless it is taken apart at once.
        boolean showsOrder = options.get("as") instanceof BsonString as
                && (after != Stage.Order.ANY || !unwinds(next, as.getValue()));
        ReadPlan plan = planner.plan(
                new ReadSite(planner, join.read(), showsOrder ? Stage.Order.FIXED : after, joinedBy, laterFilters),
                recheck(planner, join, options));
        return doc(join.name(), options.append("pipeline", ReadEncoder.write(plan)));
    }

    static boolean rechecks(Stage stage, Planner planner) {
        return stage instanceof Stage.Join join
                && join.recheck() != null
                && planner.server.deployment().mayMatchNullThroughScalars();
    }

    private static List<Stage> recheck(Planner planner, Stage.Join join, BsonDocument options) {
        if (!rechecks(join, planner)) {
            return List.of();
        }
        BsonDocument filter = Objects.requireNonNull(join.recheck()).addTo(options);
        return List.of(new Stage.Match(List.of(new Stage.Condition(filter, Stage.Hazard.SENSITIVE, false))));
    }

    private static boolean unwinds(@Nullable Stage stage, String path) {
        return stage instanceof Stage.Plain plain
                && plain.stage().equals(doc("$unwind", doc("path", Bson.text("$" + path))));
    }

    private static void requireJoinable(Planner planner, Stage.Join join, @Nullable String joinedBy) {
        ScanFaults faults = planner.exposureOf(join.read()).faults();
        String obstacle;
        // MongoDB 5.0 crashes when it caches such a pipeline.
        if (join.name().equals("$lookup")
                && planner.server.deployment().wireVersion() < WIRE_VERSION_7_0
                && holdsFacet(join.read().stages)) {
            obstacle = "$facet inside $lookup needs MongoDB 7.0. Use one $lookup for each of its pipelines.";
        } else if (joinedBy != null && faults.misjudgesBuckets()) {
            obstacle =
                    "Before MongoDB 6.0, a time series cannot be joined by foreignField. Use let, and a pipeline that matches by $expr.";
        } else if (joinedBy != null && faults.affectPath(joinedBy)) {
            obstacle =
                    "An index on an array position, or a wildcard index, may miss rows for this foreignField. Use let, and a pipeline that matches by $expr.";
        } else {
            return;
        }
        throw new Refusal(join.read().at, obstacle);
    }

    private static boolean holdsFacet(List<Stage> stages) {
        return stages.stream()
                .anyMatch(stage -> stage instanceof Stage.Facet
                        || (stage instanceof Stage.Join join && holdsFacet(join.read().stages)));
    }
}

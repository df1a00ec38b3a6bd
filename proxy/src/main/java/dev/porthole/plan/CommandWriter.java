package dev.porthole.plan;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.command.Tool;
import dev.porthole.gate.Bounds;
import dev.porthole.plan.GuardedCommand.Purpose;
import dev.porthole.query.CheckedQuery;
import dev.porthole.query.QueryLimits;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Writes the plan of a query's first read as the cheapest command that can hold it. */
final class CommandWriter {
    /** The same for every page, so that on unchanged data every page gets the same pick. */
    private static final BsonInt64 TYPICAL_PAGE = new BsonInt64(50);

    private static final BsonDocument SIMPLE = doc("locale", Bson.text("simple"));
    private static final Map<String, String> FIND_OPTIONS =
            Map.of("$match", "filter", "$sort", "sort", "$project", "projection");

    private final ReadPlan plan;
    private final Planner planner;
    private final CheckedQuery query;
    private final BsonValue collection;

    private CommandWriter(ReadPlan plan) {
        this.plan = plan;
        this.planner = plan.site().planner();
        this.query = planner.query;
        this.collection = Bson.text(plan.exposure().view().namespace().collection());
    }

    static GuardedCommand write(ReadPlan plan) {
        return new CommandWriter(plan).command();
    }

    private GuardedCommand command() {
        ReadPlan.Scout scout = plan.scout();
        Bounds.Reads bounds = scout == null ? planner.bounds : planner.bounds.scouting(scout.keys(), scout.rows());
        BsonDocument body = switch (plan.purpose()) {
            case ANSWER -> read(query.skip(), bounds.limit());
            case SCOUT, SCOUT_OR_ANSWER -> read(0, bounds.limit());
            case PICK -> question();
            case VALUES ->
                collated(doc("distinct", collection)
                        .append("key", Bson.text(bounds.scoutedKeys().getFirst()))
                        .append("query", filter()));
        };
        QueryLimits.requireSendable(body, Location.of(query.tool() == Tool.AGGREGATE ? "pipeline" : "filter"));
        boolean keepsToOneMember = plan.order().hint() != null || plan.purpose() == Purpose.PICK;
        return new GuardedCommand(
                bounds.database(),
                body,
                bounds,
                plan.purpose(),
                keepsToOneMember ? List.of(collection, plan.filters()) : null);
    }

    private BsonDocument question() {
        BsonDocument find = doc("find", collection).append("filter", filter()).append("limit", TYPICAL_PAGE);
        return doc("explain", collated(find)).append("verbosity", Bson.text("queryPlanner"));
    }

    private BsonDocument read(long skip, long limit) {
        BsonArray stages = ReadEncoder.write(plan);
        DbRefFault.requireKeptAsWritten(stages, query.reads(), planner.server);
        if (isPlainCount(stages)) {
            return collated(doc("count", collection).append("query", filter()));
        }
        // A batch that cannot fill ends its cursor, which saves a round trip.
        BsonInt64 batchSize = new BsonInt64(limit + 1);
        BsonDocument body = query.tool() == Tool.FIND || plan.scout() != null ? asFind(stages) : null;
        if (body != null) {
            if (skip > 0) {
                body.put("skip", new BsonInt64(skip));
            }
            body.append("limit", new BsonInt64(limit)).append("batchSize", batchSize);
        } else {
            if (skip > 0) {
                stages.add(doc("$skip", new BsonInt64(skip)));
            }
            stages.add(doc("$limit", new BsonInt64(limit)));
            body = doc("aggregate", collection)
                    .append("pipeline", stages)
                    .append("cursor", doc("batchSize", batchSize));
        }
        BsonDocument hint = plan.order().hint();
        if (hint != null) {
            body.put("hint", hint);
        }
        // A sort ahead of the projection carries hidden bytes, which must not make it fail.
        if (body.containsKey("sort") || body.containsKey("pipeline")) {
            body.put("allowDiskUse", BsonBoolean.TRUE);
        }
        return collated(body);
    }

    private BsonDocument filter() {
        return ReadEncoder.besideScope(Bson.all(plan.filters()), plan.exposure().caller());
    }

    private BsonDocument collated(BsonDocument command) {
        BsonDocument collation = planner.bounds.collation();
        return collation == null ? command : command.append("collation", collation.isEmpty() ? SIMPLE : collation);
    }

    /**
     * The {@code count} command costs MongoDB less than a pipeline. But it only estimates where the filter holds for
     * everything, may count a shard's orphans, and fails under a snapshot read concern, after which the pipeline runs.
     */
    private boolean isPlainCount(BsonArray stages) {
        return query.tool() == Tool.COUNT
                && stages.size() == 2
                && plan.projected() == null
                && plan.constraints().isServedBy(_ -> true)
                && !planner.server.deployment().sharded()
                && !planner.server.fixErrors();
    }

    /** A read that ends with its projection is a plain find, which costs MongoDB less. */
    private @Nullable BsonDocument asFind(List<BsonValue> stages) {
        BsonDocument find = doc("find", collection).append("filter", new BsonDocument());
        for (BsonValue stage : stages) {
            String name = stage.asDocument().getFirstKey();
            String option = FIND_OPTIONS.get(name);
            if (option == null || find.containsKey("projection")) {
                return null;
            }
            find.put(option, stage.asDocument().getDocument(name));
        }
        return find;
    }
}

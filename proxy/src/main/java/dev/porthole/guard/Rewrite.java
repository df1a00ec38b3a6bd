package dev.porthole.guard;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bounds;
import dev.porthole.command.Bounds.Exposure;
import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import dev.porthole.command.Location;
import dev.porthole.command.Tool;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Turns one checked query into the command to send. */
final class Rewrite {
    private static final int WIRE_VERSION_5_2 = 15;
    private static final int WIRE_VERSION_7_0 = 21;
    private static final int WIRE_VERSION_8_0 = 25;
    private static final int WIRE_VERSION_8_3 = 28;
    private static final int TYPICAL_PAGE = 50;
    private static final BsonDocument SIMPLE = doc("locale", Bson.text("simple"));
    private static final Map<String, String> FIND_OPTIONS =
            Map.of("$match", "filter", "$sort", "sort", "$project", "projection");

    private final CheckedQuery query;
    private final Circumstances circumstances;

    private final OrderNeeds needs;
    private final boolean maybeSparse;

    /** The collation that a join must name, and null for a read of one collection, which has its own. */
    private final @Nullable BsonDocument collation;

    private final Map<String, Source.Scoped> scopes = new HashMap<>();

    Rewrite(CheckedQuery query, Circumstances circumstances) {
        this.query = query;
        this.circumstances = circumstances;
        this.collation = query.namespaces().size() > 1 ? Collations.shared(query.reads, circumstances) : null;
        boolean collated =
                collation == null ? circumstances.of(query.reads.get(0)).mayCollate() : !collation.isEmpty();
        this.needs = new OrderNeeds(circumstances.fixErrors(), collated);
        this.maybeSparse = query.reads.stream().anyMatch(read -> circumstances.of(read).maybeSparse);
    }

    Circumstances circumstances() {
        return circumstances;
    }

    long pageEnd() {
        return query.skip() + query.limit();
    }

    OrderNeeds needs() {
        return needs;
    }

    CollectionFacts factsOf(Read read) {
        return circumstances.of(read);
    }

    /** The scope to send. Only where text may be collated do its claims need the dearer match by bytes. */
    Source.Scoped scopeOf(Read read) {
        return scopes.computeIfAbsent(
                read.source().namespace().collection(),
                name -> (needs.collated() || !factsOf(read).isCollationKnown()
                                ? read.scoped.underCollation()
                                : read.scoped)
                        .changed(this::safeFromSparseIndexes));
    }

    /** MongoDB can move a filter into any read before it, so one sparse index among them is enough. */
    BsonDocument safeFromSparseIndexes(BsonDocument filter) {
        return maybeSparse ? SparseRanges.keptFromIndexes(filter) : filter;
    }

    boolean isSharded() {
        return circumstances.deployment().sharded();
    }

    ScanFaults scanFaultsOf(Read read) {
        return ScanFaults.of(factsOf(read), circumstances.deployment());
    }

    /** Whether null matches a dotted path through an array's scalars, as it does after 8.3. */
    boolean matchesNullThroughScalars() {
        return circumstances.deployment().newestWireVersion() > WIRE_VERSION_8_3;
    }

    boolean canFacetInLookup() {
        return circumstances.deployment().wireVersion() >= WIRE_VERSION_7_0;
    }

    /** Shards are upgraded before their {@code mongos}, which does not tell their version. */
    boolean mayMatchNullThroughScalars() {
        Deployment deployment = circumstances.deployment();
        return matchesNullThroughScalars()
                || (deployment.sharded() && deployment.newestWireVersion() >= WIRE_VERSION_8_0);
    }

    BsonValue sorted(BsonValue array) {
        if (circumstances.deployment().wireVersion() >= WIRE_VERSION_5_2) {
            return doc("$sortArray", doc("input", array).append("sortBy", Bson.ONE));
        }
        // Before, a union comes sorted. Each element is paired with its position, so that equal ones stay.
        BsonString all = Bson.text("$$all");
        BsonString at = Bson.text("$$at");
        BsonValue pairs = Bson.map(
                Bson.call("$range", Bson.ZERO, doc("$size", all)),
                "at",
                Bson.list(Bson.call("$arrayElemAt", all, at), at));
        return Bson.let(
                "all", array, Bson.map(Bson.call("$setUnion", pairs), "pair", doc("$first", Bson.text("$$pair"))));
    }

    GuardedCommand command() {
        Read first = query.reads.get(0);
        ReadWriter.Written written = new ReadWriter(this, first, Ordering.Role.FIRST, List.of()).first();
        DbRefCondition.requireKeptAsWritten(written.stages(), query.reads, circumstances);
        // One row more than the page tells whether there is another page.
        long limit = query.tool() == Tool.COUNT ? 1 : query.limit() + 1L;
        // A batch that cannot fill ends its cursor, which saves a round trip.
        BsonInt64 batchSize = new BsonInt64(limit + 1);
        BsonValue collection = Bson.text(first.source().namespace().collection());
        if (query.tool() == Tool.COUNT && isPlainCount(written)) {
            return guarded(checked(doc("count", collection).append("query", filterOf(written.stages()))), limit, null);
        }
        BsonDocument body = query.tool() == Tool.FIND ? asFind(collection, written.stages()) : null;
        if (body != null) {
            if (query.skip() > 0) {
                body.put("skip", new BsonInt64(query.skip()));
            }
            body.append("limit", new BsonInt64(limit)).append("batchSize", batchSize);
        } else {
            BsonArray stages = written.stages();
            if (query.skip() > 0) {
                stages.add(doc("$skip", new BsonInt64(query.skip())));
            }
            stages.add(doc("$limit", new BsonInt64(limit)));
            body = doc("aggregate", collection)
                    .append("pipeline", stages)
                    .append("cursor", doc("batchSize", batchSize));
        }
        if (written.hint() != null) {
            body.put("hint", written.hint());
        }
        if (collation != null) {
            body.put("collation", collation.isEmpty() ? SIMPLE : collation);
        }
        // A sort ahead of the projection carries hidden bytes, which must not make it fail.
        if (body.containsKey("sort") || body.containsKey("pipeline")) {
            body.put("allowDiskUse", BsonBoolean.TRUE);
        }
        BsonDocument sortInDoubt = written.sortInDoubt();
        GuardedCommand question = sortInDoubt == null ? null : question(collection, written.stages(), sortInDoubt);
        return guarded(checked(body), limit, question);
    }

    private BsonDocument checked(BsonDocument body) {
        Limits.requireSendable(body, Location.of(query.tool() == Tool.AGGREGATE ? "pipeline" : "filter"));
        return body;
    }

    /**
     * The {@code count} command costs MongoDB less than a pipeline. But it only estimates where the filter holds for
     * everything, may count a shard's orphans, and fails under a snapshot read concern, after which the pipeline runs.
     */
    private boolean isPlainCount(ReadWriter.Written written) {
        return written.stages().size() == 2
                && written.narrowed()
                && !circumstances.deployment().sharded()
                && !circumstances.fixErrors();
    }

    private static BsonDocument filterOf(BsonArray stages) {
        return stages.get(0).asDocument().getDocument("$match", new BsonDocument());
    }

    /** The same for every page, so that on unchanged data every page gets the same plan. */
    private GuardedCommand question(BsonValue collection, BsonArray stages, BsonDocument sort) {
        BsonDocument find = doc("find", collection)
                .append("filter", filterOf(stages))
                .append("sort", sort)
                .append("projection", Source.projectionOf(List.of(sort.getFirstKey())))
                .append("limit", new BsonInt64(TYPICAL_PAGE));
        return guarded(doc("explain", find).append("verbosity", Bson.text("queryPlanner")), TYPICAL_PAGE, null);
    }

    private GuardedCommand guarded(BsonDocument body, long limit, @Nullable GuardedCommand question) {
        Map<String, Exposure> exposures = new HashMap<>();
        query.reads.forEach(read -> exposures.put(
                read.source().namespace().collection(), scopeOf(read).exposure()));
        String database = query.reads.get(0).source().namespace().database();
        return new GuardedCommand(
                database, body, new Bounds.Reads(database, exposures, limit, circumstances.maxTimeMs()), question);
    }

    /** A read that ends with its projection is a plain find, which costs MongoDB less. */
    private static @Nullable BsonDocument asFind(BsonValue collection, List<BsonValue> stages) {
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

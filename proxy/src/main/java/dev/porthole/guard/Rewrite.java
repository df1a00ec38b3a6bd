package dev.porthole.guard;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bounds;
import dev.porthole.command.Bounds.Exposure;
import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.command.Tool;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Turns one checked query into the command to send. */
final class Rewrite {
    private static final int WIRE_VERSION_5_2 = 15;
    private static final int WIRE_VERSION_7_0 = 21;
    private static final int TYPICAL_PAGE = 50;
    private static final BsonDocument SIMPLE = doc("locale", Bson.text("simple"));
    private static final Map<String, String> FIND_OPTIONS =
            Map.of("$match", "filter", "$sort", "sort", "$project", "projection");

    private final CheckedQuery query;
    private final Circumstances circumstances;
    private final boolean forcesSimple;
    private final OrderNeeds needs;

    Rewrite(CheckedQuery query, Circumstances circumstances) {
        this.query = query;
        this.circumstances = circumstances;
        this.forcesSimple = query.namespaces().size() > 1 && Collations.joinUnderSimple(query.reads, circumstances);

        this.needs = new OrderNeeds(
                circumstances.fixErrors(), !forcesSimple && circumstances.of(query.reads.get(0)).collated);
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
        CollectionFacts facts = circumstances.of(read);
        // Under another collation than their own, indexes order nothing.
        return forcesSimple && facts.collated ? CollectionFacts.unlisted(facts.idIsUnique, false) : facts;
    }

    boolean canSortArrays() {
        return circumstances.deployment().wireVersion() >= WIRE_VERSION_5_2;
    }

    boolean canFacetInLookup() {
        return circumstances.deployment().wireVersion() >= WIRE_VERSION_7_0;
    }

    static BsonValue sorted(BsonValue array) {
        return doc("$sortArray", doc("input", array).append("sortBy", Bson.ONE));
    }

    GuardedCommand command() {
        Read first = query.reads.get(0);
        ReadWriter.Written written = new ReadWriter(this, first, Ordering.Role.FIRST, false).first();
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
        if (forcesSimple) {
            body.put("collation", SIMPLE);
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
        query.reads.forEach(read -> exposures.put(read.source().namespace().collection(), read.scoped.exposure()));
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

package dev.porthole.proxy;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.catalog.CollectionFacts.Ids;
import dev.porthole.catalog.CollectionFacts.Kind;
import dev.porthole.catalog.ExplainedPlans;
import dev.porthole.catalog.ViewStages;
import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.plan.OwnCommands;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** Asks MongoDB about one collection. What it does not tell stays unknown. */
final class FactsReader {
    private static final int WIRE_VERSION_6_0 = 17;

    private final Inquiry inquiry;
    private final OwnCommands commands;
    private final Namespace namespace;
    private final Set<String> paths;
    private final Deployment deployment;
    private final Promise<CollectionFacts> facts;

    /** @param paths those whose indexes are to be looked for, if they cannot be listed */
    FactsReader(Inquiry inquiry, OwnCommands commands, Namespace namespace, Set<String> paths, Deployment deployment) {
        this.inquiry = inquiry;
        this.commands = commands;
        this.namespace = namespace;
        this.paths = paths;
        this.deployment = deployment;
        this.facts = inquiry.loop.newPromise();
    }

    Future<CollectionFacts> read() {
        inquiry.ask(commands.listIndexes(namespace), facts, (indexes, error) -> {
            BsonDocument primary = CollectionFacts.primaryIndex(indexes);
            if (error != null && error.code() == Inquiry.NAMESPACE_NOT_FOUND) {
                facts.trySuccess(CollectionFacts.ABSENT);
            } else if (primary == null) {
                readOptions(indexes);
            } else {
                readShards(CollectionFacts.listed(indexes, CollectionFacts.collationOf(primary)));
            }
        });
        return facts;
    }

    /** A view, a time series and a clustered collection have no {@code _id} index to tell their collation. */
    private void readOptions(List<BsonDocument> indexes) {
        inquiry.ask(commands.listCollection(namespace), facts, (listed, error) -> {
            if (listed.isEmpty() && indexes.isEmpty()) {
                readType();
            } else if (listed.isEmpty() || indexes.isEmpty()) {
                readPlan(indexes, listed);
            } else {
                readShards(timed(CollectionFacts.listed(indexes, collationIn(listed)), listed.getFirst()));
            }
        });
    }

    private void readType() {
        inquiry.ask(commands.collectionType(namespace), facts, (named, error) -> {
            if (named.isEmpty() && error == null) {
                facts.trySuccess(CollectionFacts.ABSENT);
            } else {
                readPlan(List.of(), named);
            }
        });
    }

    /** A plan names the collation and the indexes to any account, and shows what lies beneath a view. */
    private void readPlan(List<BsonDocument> indexes, List<BsonDocument> listed) {
        inquiry.ask(commands.explainSearch(namespace, paths), facts, (plans, error) -> {
            BsonDocument told = plans.isEmpty() ? null : ExplainedPlans.collation(plans.getFirst());
            BsonDocument plan = told == null ? new BsonDocument() : plans.getFirst();
            BsonDocument collation = told == null ? collationIn(listed) : told;
            readShards(timed(
                    indexes.isEmpty() ? planned(plan, listed, collation) : CollectionFacts.listed(indexes, collation),
                    plan));
        });
    }

    private CollectionFacts planned(BsonDocument plan, List<BsonDocument> listed, @Nullable BsonDocument collation) {
        List<BsonDocument> seen = ExplainedPlans.indexes(plan);
        if (listed.stream().anyMatch(entry -> Bson.text("collection").equals(entry.get("type")))) {
            return CollectionFacts.planned(
                    CollectionFacts.primaryIndex(seen) == null ? Kind.CLUSTERED : Kind.ORDINARY,
                    Ids.STORED,
                    seen,
                    collation,
                    false);
        }
        Kind kind = plan.isEmpty() || ExplainedPlans.mayReadSeries(plan) ? Kind.SERIES : Kind.VIEW;
        boolean isSeries =
                listed.stream().anyMatch(entry -> Bson.text("timeseries").equals(entry.get("type")));
        return CollectionFacts.planned(
                kind,
                ViewStages.idsOf(namespace.collection(), plan),
                seen,
                collation,
                !isSeries && ViewStages.mayThrow(namespace.collection(), plan));
    }

    private CollectionFacts timed(CollectionFacts found, BsonDocument description) {
        return found.maybeSeries() && deployment.wireVersion() >= WIRE_VERSION_6_0
                ? found.timedBy(ExplainedPlans.timeField(description))
                : found;
    }

    /** Behind {@code mongos}, only the plan of a whole scan tells any account whether the collection is spread over shards. */
    private void readShards(CollectionFacts found) {
        if (deployment.sharded()) {
            inquiry.ask(
                    commands.explainScan(namespace),
                    facts,
                    (plans, error) -> facts.trySuccess(
                            plans.stream().anyMatch(ExplainedPlans::readsOneShard) ? found.onOneShard() : found));
        } else {
            facts.trySuccess(found);
        }
    }

    /** Null for a listing of names alone. */
    private static @Nullable BsonDocument collationIn(List<BsonDocument> listed) {
        return !listed.isEmpty() && listed.getFirst().get("options") instanceof BsonDocument options
                ? CollectionFacts.collationOf(options)
                : null;
    }
}

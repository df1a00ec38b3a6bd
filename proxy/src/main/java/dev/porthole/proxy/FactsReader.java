package dev.porthole.proxy;

import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.guard.CollectionFacts;
import dev.porthole.guard.OwnCommands;
import dev.porthole.guard.Plans;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** Asks MongoDB about one collection. What it does not tell stays unknown. */
final class FactsReader {
    private final Inquiry inquiry;
    private final OwnCommands commands;
    private final Namespace namespace;
    private final boolean sharded;
    private final Promise<CollectionFacts> facts;
    private final Set<String> flat = new HashSet<>();

    FactsReader(Inquiry inquiry, OwnCommands commands, Namespace namespace, Deployment deployment) {
        this.sharded = deployment.sharded();
        this.inquiry = inquiry;
        this.commands = commands;
        this.namespace = namespace;
        this.facts = inquiry.loop.newPromise();
    }

    Future<CollectionFacts> read() {
        inquiry.ask(commands.listIndexes(namespace), facts, (indexes, error) -> {
            BsonDocument primary = CollectionFacts.primaryIndex(indexes);
            if (error != null && error.code() == Inquiry.NAMESPACE_NOT_FOUND) {
                facts.trySuccess(CollectionFacts.ABSENT);
            } else if (primary == null) {
                readOptions(indexes);
            } else if (sharded) {
                finish(CollectionFacts.of(indexes, CollectionFacts.collationOf(primary), flat), null);
            } else {
                probe(indexes, CollectionFacts.collationOf(primary), indexes.iterator());
            }
        });
        return facts;
    }

    /** A view, a time series and a clustered collection have no {@code _id} index to tell their collation. */
    private void readOptions(List<BsonDocument> indexes) {
        inquiry.ask(commands.listCollection(namespace), facts, (listed, error) -> {
            if (listed.isEmpty() && indexes.isEmpty()) {
                readType();
            } else if (listed.isEmpty() || isOfType(listed, "view")) {
                readPlan(indexes, listed);
            } else {
                finish(factsOf(indexes, listed, collationIn(listed), null), null);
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

    /** A plan names the collation to any account, and shows what lies beneath a view. */
    private void readPlan(List<BsonDocument> indexes, List<BsonDocument> listed) {
        inquiry.ask(commands.explainScan(namespace), facts, (plan, error) -> {
            BsonDocument told = plan.isEmpty() ? null : Plans.collation(plan.get(0));
            BsonDocument known = told == null ? null : plan.get(0);
            finish(factsOf(indexes, listed, told == null ? collationIn(listed) : told, known), known);
        });
    }

    /** Behind {@code mongos}, only a plan tells any account whether the collection is spread over shards. */
    private void finish(CollectionFacts found, @Nullable BsonDocument plan) {
        if (sharded && plan == null) {
            inquiry.ask(
                    commands.explainScan(namespace),
                    facts,
                    (plans, error) -> finish(found, plans.isEmpty() ? new BsonDocument() : plans.get(0)));
        } else {
            facts.trySuccess(sharded && plan != null && Plans.readsOneShard(plan) ? found.onOneShard() : found);
        }
    }

    private CollectionFacts factsOf(
            List<BsonDocument> indexes,
            List<BsonDocument> listed,
            @Nullable BsonDocument collation,
            @Nullable BsonDocument plan) {
        if (!indexes.isEmpty()) {
            return CollectionFacts.of(indexes, collation, flat);
        } else if (isOfType(listed, "collection")) {
            return CollectionFacts.withoutIndexes(collation);
        }
        return CollectionFacts.ofViewOrSeries(
                collation,
                plan == null || Plans.mayReadSeries(plan),
                plan == null ? CollectionFacts.Ids.MAY_REPEAT : Plans.idsOf(namespace.collection(), plan));
    }

    private static boolean isOfType(List<BsonDocument> listed, String type) {
        return listed.stream().anyMatch(entry -> Bson.text(type).equals(entry.get("type")));
    }

    /** Null for a listing of names alone. */
    private static @Nullable BsonDocument collationIn(List<BsonDocument> listed) {
        return !listed.isEmpty() && listed.get(0).get("options") instanceof BsonDocument options
                ? CollectionFacts.collationOf(options)
                : null;
    }

    private void probe(List<BsonDocument> indexes, BsonDocument collation, Iterator<BsonDocument> left) {
        while (left.hasNext()) {
            BsonDocument index = left.next();
            BsonDocument keys = index.getDocument("key");
            if (!keys.keySet().equals(Set.of("_id")) && CollectionFacts.isHintable(index, indexes)) {
                inquiry.ask(commands.explainIndex(namespace, keys), facts, (plan, error) -> {
                    if (plan.stream().anyMatch(Plans::scansFlatIndex)) {
                        flat.add(CollectionFacts.patternOf(keys));
                    }
                    probe(indexes, collation, left);
                });
                return;
            }
        }
        facts.trySuccess(CollectionFacts.of(indexes, collation, flat));
    }
}

package dev.porthole.proxy;

import dev.porthole.cluster.Cluster;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.command.ServerError;
import dev.porthole.guard.CollectionFacts;
import dev.porthole.guard.GuardedCommand;
import dev.porthole.guard.OwnCommands;
import dev.porthole.guard.Plans;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.jspecify.annotations.Nullable;

/** Asks MongoDB about one collection. What the account may not ask stays unknown. */
final class FactsReader {
    private static final int NAMESPACE_NOT_FOUND = 26;

    private final Cluster cluster;
    private final OwnCommands commands;
    private final Namespace namespace;
    private final EventLoop loop;
    private final long deadlineNanos;
    private final Promise<CollectionFacts> facts;
    private final Set<String> flat = new HashSet<>();

    FactsReader(Cluster cluster, OwnCommands commands, Namespace namespace, EventLoop loop, long deadlineNanos) {
        this.cluster = cluster;
        this.commands = commands;
        this.namespace = namespace;
        this.loop = loop;
        this.deadlineNanos = deadlineNanos;
        this.facts = loop.newPromise();
    }

    Future<CollectionFacts> read(Deployment deployment) {
        ask(commands.listIndexes(namespace), (indexes, error) -> {
            if (error != null && error.code() == NAMESPACE_NOT_FOUND) {
                facts.trySuccess(CollectionFacts.ABSENT);
            } else if (CollectionFacts.primaryIndex(indexes) == null) {
                readOptions(indexes);
            } else {
                probe(indexes, deployment.sharded() ? List.<BsonDocument>of().iterator() : indexes.iterator());
            }
        });
        return facts;
    }

    /** A view, a time series and a clustered collection have no {@code _id} index to tell their collation. */
    private void readOptions(List<BsonDocument> indexes) {
        ask(commands.listCollection(namespace), (listed, error) -> {
            BsonDocument options = listed.isEmpty() ? null : listed.get(0).getDocument("options", new BsonDocument());
            if (!indexes.isEmpty() && options == null) {
                readPlan(CollectionFacts.of(indexes, null, flat));
            } else if (!indexes.isEmpty()) {
                facts.trySuccess(CollectionFacts.of(indexes, options, flat));
            } else if (options != null) {
                facts.trySuccess(CollectionFacts.withoutIndexes(options, isCollection(listed)));
            } else {
                ask(
                        commands.collectionType(namespace),
                        (named, refused) -> readPlan(CollectionFacts.unlisted(isCollection(named), false)));
            }
        });
    }

    private void readPlan(CollectionFacts known) {
        ask(
                commands.explainScan(namespace),
                (plan, error) -> facts.trySuccess(known.collatedIf(plan.stream().anyMatch(Plans::isCollated))));
    }

    private static boolean isCollection(List<BsonDocument> listed) {
        return listed.stream().allMatch(entry -> new BsonString("collection").equals(entry.get("type")));
    }

    private void probe(List<BsonDocument> indexes, Iterator<BsonDocument> left) {
        while (left.hasNext()) {
            BsonDocument index = left.next();
            BsonDocument keys = index.getDocument("key");
            if (!keys.keySet().equals(Set.of("_id")) && CollectionFacts.isHintable(index, indexes)) {
                ask(commands.explainIndex(namespace, keys), (plan, error) -> {
                    if (plan.stream().anyMatch(Plans::scansFlatIndex)) {
                        flat.add(CollectionFacts.patternOf(keys));
                    }
                    probe(indexes, left);
                });
                return;
            }
        }
        facts.trySuccess(CollectionFacts.of(indexes, null, flat));
    }

    private void ask(GuardedCommand command, BiConsumer<List<BsonDocument>, @Nullable ServerError> next) {
        Documents.thenEvenIfRefused(
                Futures.cancelledWith(facts, Documents.of(cluster, command, loop, deadlineNanos)), facts, next);
    }
}

package dev.porthole.proxy;

import dev.porthole.cluster.Cluster;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.guard.CheckedQuery;
import dev.porthole.guard.Circumstances;
import dev.porthole.guard.CollectionFacts;
import dev.porthole.guard.GuardedCommand;
import dev.porthole.guard.OwnCommands;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.bson.BsonDocument;

/** Keeps the indexes and collations of the collections in use for a few seconds. It keeps no documents. */
final class Catalog {
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(10);

    private record Entry(CollectionFacts facts, long askedAt, AtomicBoolean renewing) {}

    private final Cluster cluster;
    private final OwnCommands commands;
    private final Map<Namespace, Entry> entries = new ConcurrentHashMap<>();

    Catalog(Cluster cluster, Duration queryTimeout) {
        this.cluster = cluster;
        this.commands = new OwnCommands(queryTimeout.toMillis());
    }

    /** Completes at once while the facts are fresh. */
    Future<Circumstances> circumstances(CheckedQuery query, Inquiry inquiry) {
        Promise<Circumstances> all = inquiry.loop.newPromise();
        Futures.then(inquiry.deployment(), all, deployment -> {
            Circumstances gathering = new Circumstances(deployment, new HashMap<>(), commands.maxTimeMs(), false);
            gather(query.namespaces().iterator(), gathering, inquiry, all);
        });
        return all;
    }

    /** Rewrites the query, after asking the planner where only it can tell which index to keep. */
    void plan(
            CheckedQuery query,
            Circumstances known,
            Inquiry inquiry,
            Promise<?> outcome,
            BiConsumer<GuardedCommand, Circumstances> next) {
        GuardedCommand command = query.rewrite(known);
        GuardedCommand question = command.question();
        if (question == null) {
            next.accept(command, known);
            return;
        }
        inquiry.ask(question, outcome, (plans, error) -> {
            Circumstances answered = known.answered(plans.isEmpty() ? new BsonDocument() : plans.get(0));
            next.accept(query.rewrite(answered), answered);
        });
    }

    void forget(Namespace namespace) {
        entries.remove(namespace);
    }

    private void gather(
            Iterator<Namespace> left, Circumstances gathering, Inquiry inquiry, Promise<Circumstances> all) {
        if (!left.hasNext()) {
            all.trySuccess(gathering);
            return;
        }
        Namespace namespace = left.next();
        Future<CollectionFacts> facts = factsOf(namespace, gathering.deployment(), inquiry);
        Futures.then(facts.isDone() ? facts : Futures.cancelledWith(all, facts), all, known -> {
            gathering.collections().put(namespace, known);
            gather(left, gathering, inquiry, all);
        });
    }

    /** Calls share only what is known already: to wait for another call's question would be to take on its deadline. */
    private Future<CollectionFacts> factsOf(Namespace namespace, Deployment deployment, Inquiry inquiry) {
        long now = System.nanoTime();
        Entry entry = entries.get(namespace);
        if (entry == null || now - entry.askedAt() >= FRESH_NANOS) {
            return ask(namespace, deployment, inquiry);
        }
        if (now - entry.askedAt() >= FRESH_NANOS / 2 && entry.renewing().compareAndSet(false, true)) {
            ask(namespace, deployment, new Inquiry(cluster, inquiry.loop, now + FRESH_NANOS / 2));
        }
        return inquiry.loop.newSucceededFuture(entry.facts());
    }

    private Future<CollectionFacts> ask(Namespace namespace, Deployment deployment, Inquiry inquiry) {
        long askedAt = System.nanoTime();
        int failures = inquiry.failures();
        Future<CollectionFacts> facts = new FactsReader(inquiry, commands, namespace, deployment).read();
        return facts.addListener(done -> {
            // A missing collection has no known collation either: it may be made at any moment, with any.
            if (facts.isSuccess()
                    && inquiry.failures() == failures
                    && facts.getNow().isCollationKnown()) {
                entries.put(namespace, new Entry(facts.getNow(), askedAt, new AtomicBoolean()));
            }
        });
    }
}

package dev.porthole.proxy;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.cluster.Cluster;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.plan.FactNeeds;
import dev.porthole.plan.OwnCommands;
import dev.porthole.plan.ServerFacts;
import dev.porthole.query.CheckedQuery;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Keeps the indexes and collations of the collections in use for a few seconds. It keeps no documents. */
final class Catalog {
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int MAX_PATHS = 1000;

    /** @param paths those whose indexes were looked for, where they cannot be listed */
    private record Entry(CollectionFacts facts, Set<String> paths, long askedAt, AtomicBoolean renewing) {}

    private final Cluster cluster;
    private final OwnCommands commands;
    private final Map<Namespace, Entry> entries = new ConcurrentHashMap<>();

    Catalog(Cluster cluster, OwnCommands commands) {
        this.cluster = cluster;
        this.commands = commands;
    }

    /** Completes at once while what is known will do. */
    Future<ServerFacts> factsFor(CheckedQuery query, Inquiry inquiry) {
        Promise<ServerFacts> all = inquiry.loop.newPromise();
        Futures.then(
                inquiry.deployment(),
                all,
                deployment -> gather(
                        query,
                        query.namespaces().iterator(),
                        new ServerFacts(deployment, new HashMap<>(), commands.maxTimeMs()),
                        inquiry,
                        all));
        return all;
    }

    void forget(Namespace namespace) {
        entries.remove(namespace);
    }

    private void gather(
            CheckedQuery query,
            Iterator<Namespace> left,
            ServerFacts gathering,
            Inquiry inquiry,
            Promise<ServerFacts> all) {
        if (!left.hasNext()) {
            all.trySuccess(gathering);
            return;
        }
        Namespace namespace = left.next();
        Future<CollectionFacts> facts = factsOf(namespace, query, gathering.deployment(), inquiry);
        Futures.then(Futures.cancelledWith(all, facts), all, known -> {
            gathering.collections().put(namespace, known);
            gather(query, left, gathering, inquiry, all);
        });
    }

    /** Calls share only what is known already: to wait for another call's question would be to take on its deadline. */
    private Future<CollectionFacts> factsOf(
            Namespace namespace, CheckedQuery query, Deployment deployment, Inquiry inquiry) {
        long now = System.nanoTime();
        Entry entry = entries.get(namespace);
        if (entry == null || !willDo(entry, now - entry.askedAt(), namespace, query, deployment)) {
            Set<String> paths = FactNeeds.paths(query, namespace);
            if (entry != null && entry.paths().size() < MAX_PATHS) {
                paths.addAll(entry.paths());
            }
            return ask(namespace, paths, deployment, inquiry);
        }
        if (now - entry.askedAt() >= FRESH_NANOS / 2 && entry.renewing().compareAndSet(false, true)) {
            // After the call's own command, which then has the idle connection.
            inquiry.loop.execute(() -> ask(
                            namespace,
                            entry.paths(),
                            deployment,
                            new Inquiry(cluster, inquiry.loop, now + FRESH_NANOS / 2))
                    .addListener(_ -> entry.renewing().set(now - entry.askedAt() < FRESH_NANOS)));
        }
        return inquiry.loop.newSucceededFuture(entry.facts());
    }

    private static boolean willDo(
            Entry entry, long age, Namespace namespace, CheckedQuery query, Deployment deployment) {
        CollectionFacts facts = entry.facts();
        return (age < FRESH_NANOS || (facts.isCollection() && FactNeeds.isReadByKey(query)))
                && (facts.knowsAllIndexes()
                        ? !FactNeeds.leansOnAbsentIndexes(query, deployment)
                        : entry.paths().containsAll(FactNeeds.paths(query, namespace)));
    }

    private Future<CollectionFacts> ask(
            Namespace namespace, Set<String> paths, Deployment deployment, Inquiry inquiry) {
        long askedAt = System.nanoTime();
        int failures = inquiry.failures();
        Future<CollectionFacts> facts = new FactsReader(inquiry, commands, namespace, paths, deployment).read();
        return facts.addListener(done -> {
            if (!facts.isSuccess() || inquiry.failures() != failures) {
                return;
            }
            // A missing collection has no known collation: it may be made at any moment, with any.
            if (facts.getNow().collation() == null) {
                forget(namespace);
            } else {
                entries.put(namespace, new Entry(facts.getNow(), paths, askedAt, new AtomicBoolean()));
            }
        });
    }
}

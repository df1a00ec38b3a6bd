package dev.porthole.proxy;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.catalog.ExplainedPlans;
import dev.porthole.cluster.Cluster;
import dev.porthole.cluster.PoolStats;
import dev.porthole.command.Deployment;
import dev.porthole.command.Namespace;
import dev.porthole.command.Page;
import dev.porthole.command.ServerError;
import dev.porthole.command.Tool;
import dev.porthole.ejson.JsonBuffer;
import dev.porthole.guard.CallShape;
import dev.porthole.guard.Guard;
import dev.porthole.plan.GuardedCommand;
import dev.porthole.plan.OwnCommands;
import dev.porthole.plan.Planner;
import dev.porthole.plan.ServerFacts;
import dev.porthole.policy.Policy;
import dev.porthole.policy.Role;
import dev.porthole.query.CheckedQuery;
import dev.porthole.wire.Transports;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;

/** The one way to MongoDB: check a call, then run it. */
public final class Proxy implements AutoCloseable {
    public record Stats(int connections, int inUse, int waiting, long gateRefusals) {}

    /** What is assumed with no database at hand: a single MongoDB 8.0. */
    private static final Deployment OFFLINE = new Deployment(false, true, 25);

    private final ProxySettings settings;
    private final EventLoopGroup loops;
    private final Cluster cluster;
    private final Guard guard;
    private final OwnCommands commands;
    private final Catalog catalog;
    private final FailureLog failureLog = new FailureLog();

    private Proxy(ProxySettings settings, EventLoopGroup loops) {
        this.settings = settings;
        this.loops = loops;
        this.cluster = Cluster.open(settings.uri(), settings.connectTimeout(), loops);
        this.guard = new Guard(settings.pages());
        this.commands = new OwnCommands(settings.queryTimeout().toMillis());
        this.catalog = new Catalog(cluster, commands);
    }

    /**
     * Never waits for MongoDB.
     *
     * @throws IllegalArgumentException for a bad URI, with a reason that holds no secret
     */
    public static Proxy open(ProxySettings settings, EventLoopGroup loops) {
        return new Proxy(settings, loops);
    }

    /** Throws a PolicyException with every mistake in the file. */
    public static Policy readPolicy(byte[] file, Set<String> allowedDatabases) {
        return Policy.parse(file, allowedDatabases, Guard::checkScope);
    }

    public static EventLoopGroup newEventLoops(int threads) {
        return Transports.newGroup(threads);
    }

    public static Class<? extends ServerChannel> serverChannel() {
        return Transports.serverChannel();
    }

    /** Writes the arguments as bounded JSON without their values, whether or not they pass the check. */
    public static void writeShape(Map<String, ?> arguments, JsonBuffer json) {
        CallShape.write(arguments, json);
    }

    /** Throws a Refusal if the call is malformed, or asks for more than the role may see. */
    public CheckedQuery check(Tool tool, Map<String, ?> arguments, Role role, Map<String, ?> claims) {
        return guard.check(tool, arguments, role, claims);
    }

    /** The deadline of a call that starts now, on the clock of {@link System#nanoTime}. */
    public long deadline() {
        return System.nanoTime() + settings.queryTimeout().toNanos();
    }

    /** Call it on {@code loop}. The future fails with a Refusal or a CallFailure, and cancelling it stops the query. */
    public Future<Page> run(CheckedQuery query, EventLoop loop, long deadlineNanos) {
        return new QueryRun(cluster, catalog, failureLog, settings, query, loop, deadlineNanos).start(true);
    }

    /** As {@link #run}, by the reference plan alone, against which the optimised one can be checked. */
    public Future<Page> runUnoptimised(CheckedQuery query, EventLoop loop, long deadlineNanos) {
        return new QueryRun(cluster, catalog, failureLog, settings, query, loop, deadlineNanos).start(false);
    }

    /** Asks something that takes no work, but waits where a query would: for a connection, a core and each shard. */
    public Future<?> probe(Namespace namespace, EventLoop loop) {
        Promise<Void> answered = loop.newPromise();
        Documents.of(cluster, commands.explainScan(namespace), loop, deadline()).addListener(done -> {
            if (done.isSuccess() || done.cause() instanceof ServerError) {
                answered.trySuccess(null);
            } else {
                answered.tryFailure(done.cause());
            }
        });
        return answered;
    }

    /** The command that {@link #run} would send, were no scout to narrow it. */
    public Future<BsonDocument> explain(CheckedQuery query, EventLoop loop) {
        Promise<BsonDocument> shown = loop.newPromise();
        Inquiry inquiry = new Inquiry(cluster, loop, deadline());
        loop.execute(() -> Futures.then(
                catalog.factsFor(query, inquiry),
                shown,
                facts -> explain(query, facts.scouted(List.of()), inquiry, shown)));
        return shown;
    }

    private void explain(CheckedQuery query, ServerFacts facts, Inquiry inquiry, Promise<BsonDocument> shown) {
        GuardedCommand command = Planner.optimised(query, facts);
        if (command.purpose() == GuardedCommand.Purpose.PICK) {
            inquiry.ask(
                    command,
                    shown,
                    (plans, _) -> explain(query, facts.picked(ExplainedPlans.winningScan(plans)), inquiry, shown));
        } else {
            shown.trySuccess(show(command, settings));
        }
    }

    /** The command for collections without a collation, and an account that cannot list their indexes. */
    public static BsonDocument explainOffline(
            Tool tool, Map<String, ?> arguments, Role role, Map<String, ?> claims, ProxySettings settings) {
        CheckedQuery query = new Guard(settings.pages()).check(tool, arguments, role, claims);
        long maxTimeMs = settings.queryTimeout().toMillis();
        Map<Namespace, CollectionFacts> plain = new HashMap<>();
        query.namespaces()
                .forEach(name -> plain.put(
                        name,
                        CollectionFacts.planned(
                                CollectionFacts.Kind.ORDINARY,
                                CollectionFacts.Ids.STORED,
                                List.of(),
                                new BsonDocument(),
                                false)));
        return show(
                Planner.optimised(
                        query,
                        new ServerFacts(OFFLINE, plain, maxTimeMs)
                                .picked(new BsonDocument())
                                .scouted(List.of())),
                settings);
    }

    private static BsonDocument show(GuardedCommand command, ProxySettings settings) {
        return command.body()
                .clone()
                .append("maxTimeMS", new BsonInt64(settings.queryTimeout().toMillis()))
                .append("$db", new BsonString(command.database()));
    }

    public Inspector inspector() {
        return new Inspector(cluster, commands, loops.next());
    }

    /**
     * Takes the login and the PEM files' names of another connection string, from the next {@link #renewSecrets} on.
     *
     * @throws IllegalArgumentException if it is not to be used, with a reason that holds no secret
     */
    public void replaceUri(String uri) {
        cluster.replaceUri(uri);
    }

    /** Reads the PEM files, which blocks. What has changed is used once MongoDB accepts it. For one thread only. */
    public void renewSecrets() {
        cluster.renewSecrets();
    }

    public boolean isReady() {
        return cluster.isReady();
    }

    public int poolSize() {
        return cluster.poolSize();
    }

    public Stats stats() {
        PoolStats pool = cluster.stats();
        return new Stats(pool.connections(), pool.inUse(), pool.waiting(), pool.gateRefusals());
    }

    @Override
    public void close() {
        cluster.close();
    }
}

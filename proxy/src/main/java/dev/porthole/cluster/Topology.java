package dev.porthole.cluster;

import static java.util.Objects.requireNonNull;

import com.mongodb.ServerAddress;
import com.mongodb.connection.ClusterType;
import com.mongodb.connection.ServerDescription;
import dev.porthole.command.CallFailure;
import dev.porthole.wire.Connector;
import dev.porthole.wire.ErrorReply;
import dev.porthole.wire.WireFailure;
import dev.porthole.wire.WireFailure.Step;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The live deployment: it feeds what monitors and calls learn to {@link Discovery}, keeps a {@link Server} for each
 * address, and publishes the routes that calls read without a lock.
 */
final class Topology {
    private static final Logger LOG = LoggerFactory.getLogger(Topology.class);

    /** MongoDB 5.0. */
    static final int OLDEST_WIRE_VERSION = 13;

    /** A server that speaks only later versions has dropped something that is relied on here. */
    static final int NEWEST_WIRE_VERSION = 25;

    private record Started(ClusterUri uri, Discovery discovery, Selection selection) {}

    /** Monitors and timers live here. */
    private final EventLoop loop;

    private final Map<ServerAddress, Server> servers = new HashMap<>();
    private final Set<Promise<Route>> waiting = new LinkedHashSet<>();
    private volatile List<Route> routes = List.of();

    /** With the suitable members that are further away, since distances drift. */
    private volatile List<Route> everyRoute = List.of();

    /** Null until an SRV name has been looked up. */
    private @Nullable Started started;

    /** The last secrets that a server accepted, and the newest. A server that is found later gets both. */
    private @Nullable Connector accepted;

    private @Nullable Connector offered;

    /** What is behind a load balancer, known from the first connection through it. */
    private @Nullable ServerDescription balanced;

    /** Why waiting for a server is of no use. */
    private @Nullable CallFailure hopeless;

    private @Nullable Future<?> upkeep;
    private String lastComplaint = "";
    private boolean closed;

    Topology(EventLoopGroup group) {
        this.loop = (EventLoop) group.iterator().next();
    }

    synchronized void start(ClusterUri uri, Discovery discovery, Connector connector) {
        Selection selection = new Selection(uri.readPreference(), uri.heartbeatMs(), uri.localThresholdMs());
        started = new Started(uri, discovery, selection);
        accepted = connector;
        offered = connector;
        publish();
        if (closed) {
            return;
        }
        if (uri.isLoadBalanced()) {
            // Behind a balancer there is no monitor to drive the pool's upkeep.
            upkeep = loop.scheduleWithFixedDelay(this::maintainPools, 0, 1, TimeUnit.SECONDS);
        } else {
            upkeep = loop.scheduleWithFixedDelay(
                    this::reseed, uri.heartbeatMs(), uri.heartbeatMs(), TimeUnit.MILLISECONDS);
        }
    }

    synchronized void offer(Connector connector) {
        offered = connector;
        servers.values().forEach(server -> server.offer(connector));
        routes.forEach(route -> route.server().tryNewSecrets());
    }

    synchronized void onSecretsAccepted(Connector connector) {
        accepted = connector;
    }

    private synchronized void reseed() {
        if (started != null && started.discovery().reseed()) {
            publish();
        }
    }

    synchronized @Nullable Server server(ServerAddress address) {
        return servers.get(address);
    }

    EventLoop loop() {
        return loop;
    }

    /** A route for a read, or null if there is none at present. */
    @Nullable
    Route select(Set<ServerAddress> avoided) {
        return Selection.pick(
                avoided.isEmpty() ? routes : routesAvoiding(avoided, true),
                route -> route.server().pool.load());
    }

    /** The same member for the same affinity, in every process, for as long as that member is suitable. */
    @Nullable
    Route select(Set<ServerAddress> avoided, @Nullable Object affinity) {
        List<Route> all = everyRoute;
        if (affinity == null
                || all.size() < 2
                || !avoided.isEmpty()
                || all.getFirst().deployment().sharded()) {
            return select(avoided);
        }
        return Selection.pickBy(
                affinity.hashCode(), all, route -> route.server().address.toString());
    }

    /**
     * Waits for a route. With no server in reach it fails at {@code patienceNanos}; while a replica set is in reach,
     * and so may be holding an election, it waits until {@code deadlineNanos}.
     */
    synchronized Future<Route> await(EventLoop caller, long patienceNanos, long deadlineNanos) {
        Promise<Route> promise = caller.newPromise();
        Route route = select(Set.of());
        if (route != null) {
            return promise.setSuccess(route);
        }
        if (hopeless != null) {
            return promise.setFailure(hopeless);
        }
        waiting.add(promise);
        Future<?> impatient = at(caller, patienceNanos, () -> {
            if (!mayBeElecting()) {
                giveUp(promise);
            }
        });
        Future<?> late = at(caller, deadlineNanos, () -> giveUp(promise));
        promise.addListener(done -> {
            impatient.cancel(false);
            late.cancel(false);
            synchronized (this) {
                waiting.remove(promise);
            }
        });
        checkAllSoon();
        return promise;
    }

    private static Future<?> at(EventLoop caller, long nanos, Runnable task) {
        return caller.schedule(task, nanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    private void giveUp(Promise<Route> promise) {
        // On a busy loop, a timer can run ahead of the news that a server was found.
        grant(promise);
        if (promise.tryFailure(Failures.unreachable())) {
            explainUnavailability();
        }
    }

    private synchronized boolean mayBeElecting() {
        return started != null
                && started.discovery().servers().values().stream().anyMatch(ServerDescription::isReplicaSetMember);
    }

    /** Tells the operator why a call found no server. */
    synchronized void explainUnavailability() {
        if (started == null || closed || !routes.isEmpty()) {
            return;
        }
        complain(Shortage.describe(started.discovery(), started.uri().readPreference()));
    }

    private void complain(String complaint) {
        if (!complaint.equals(lastComplaint)) {
            lastComplaint = complaint;
            LOG.warn("{}", complaint);
        }
    }

    synchronized void onChecked(Server server, ServerDescription description) {
        if (started == null || server(server.address) != server) {
            return;
        }
        int rebuilds = started.discovery().rebuilds();
        started.discovery().update(description);
        if (started.discovery().rebuilds() > rebuilds) {
            LOG.warn(
                    "The replica set {} was rebuilt or restored: most members follow {}, whose election is older than one seen before. It is used from now on.",
                    description.getSetName(),
                    server.address);
        }
        publish();
        if (description.getException() instanceof WireFailure failure) {
            server.log(failure);
            server.pool.clear(failure, failure.isTimeout());
        }
        for (Route route : routes) {
            if (route.server() == server) {
                server.maintain();
            }
        }
        if (routes.isEmpty()) {
            checkSoon(server);
        }
    }

    synchronized void onConnected(Server server, BsonDocument greeting) {
        if (started != null && started.uri().isLoadBalanced()) {
            balanced = Descriptions.of(server.address, greeting, 0);
            publish();
        }
    }

    /**
     * A connection that cannot be made may mean overload, which closing the others would worsen, and a refused login
     * says nothing against those that are logged in. So the pool stays, and the monitor judges the server.
     */
    synchronized void onConnectFailure(Server server, WireFailure failure) {
        if (failure.step() != Step.LOGIN) {
            checkSoon(server);
        } else if (routes.isEmpty()) {
            failWaiting(Failures.loginRefused().withCode(failure.code()));
        }
    }

    /** An established connection broke. */
    synchronized void onNetworkError(Server server, int generation, WireFailure failure) {
        if (isNews(server, generation) && started != null) {
            server.log(failure);
            started.discovery().update(Descriptions.unknown(server.address, failure, null));
            publish();
            server.pool.clear(failure, false);
            checkSoon(server);
        }
    }

    synchronized void onErrorReply(Server server, int generation, ErrorReply error) {
        if (isNews(server, generation) && started != null && started.discovery().onError(server.address, error)) {
            publish();
            if (error.isShutdown()) {
                server.pool.clear(new WireFailure(Step.NETWORK, "the server is shutting down"), false);
            }
            checkSoon(server);
        }
    }

    private boolean isNews(Server server, int generation) {
        return server(server.address) == server && generation == server.pool.generation();
    }

    /** The hosts in use, or null once the deployment is of a kind that an SRV record does not govern. */
    synchronized @Nullable List<ServerAddress> hostsFollowingSrv() {
        boolean follows = started != null
                && (started.discovery().type() == ClusterType.SHARDED
                        || started.discovery().type() == ClusterType.UNKNOWN);
        return follows ? List.copyOf(servers.keySet()) : null;
    }

    synchronized void replaceHosts(List<ServerAddress> hosts) {
        if (started != null && hostsFollowingSrv() != null) {
            started.discovery().replaceHosts(hosts);
            publish();
        }
    }

    synchronized boolean isClosed() {
        return closed || loop.isShuttingDown();
    }

    boolean isReady() {
        return routes.stream().anyMatch(route -> route.server().takesConnections());
    }

    synchronized PoolStats stats(long gateRefusals) {
        int connections = 0;
        int inUse = 0;
        int queued = waiting.size();
        for (Server server : servers.values()) {
            PoolStats pool = server.pool.stats();
            connections += pool.connections();
            inUse += pool.inUse();
            queued += pool.waiting();
        }
        return new PoolStats(connections, inUse, queued, gateRefusals);
    }

    synchronized void close() {
        closed = true;
        routes = List.of();
        hopeless = Failures.closed();
        if (upkeep != null) {
            upkeep.cancel(false);
        }
        List<Server> all = List.copyOf(servers.values());
        servers.clear();
        all.forEach(server -> server.close(true));
        failWaiting(Failures.closed());
    }

    synchronized void checkAllSoon() {
        servers.values().forEach(this::checkSoon);
    }

    private void checkSoon(Server server) {
        if (started != null && !started.uri().isLoadBalanced()) {
            server.monitor.checkSoon();
        }
    }

    private synchronized void maintainPools() {
        servers.values().forEach(Server::maintain);
    }

    private void publish() {
        if (closed || started == null) {
            return;
        }
        syncServers(started);
        hopeless = null;
        for (ServerDescription server : described(started)) {
            if (!isSupported(server)) {
                complain("MongoDB at " + server.getAddress() + " speaks wire versions " + server.getMinWireVersion()
                        + " to " + server.getMaxWireVersion() + ". Porthole needs MongoDB 5.0 or later, and one of"
                        + " wire versions " + OLDEST_WIRE_VERSION + " to " + NEWEST_WIRE_VERSION + ".");
                hopeless = Failures.misconfigured("its version is not supported");
            }
        }
        boolean hadRoutes = !routes.isEmpty();
        routes = routesAvoiding(Set.of(), true);
        everyRoute = routesAvoiding(Set.of(), false);
        if (hopeless != null) {
            failWaiting(hopeless);
        } else if (!routes.isEmpty()) {
            lastComplaint = "";
            // Listeners run as tasks of their own, since they must not run under the lock.
            waiting.forEach(promise -> loop.execute(() -> grant(promise)));
        } else if (hadRoutes) {
            checkAllSoon();
        }
    }

    private void grant(Promise<Route> promise) {
        Route route = select(Set.of());
        if (route != null) {
            promise.trySuccess(route);
        }
    }

    private void failWaiting(CallFailure failure) {
        if (!loop.isShuttingDown()) {
            waiting.forEach(promise -> loop.execute(() -> promise.tryFailure(failure)));
        }
    }

    static boolean isSupported(ServerDescription server) {
        return server.getMaxWireVersion() >= OLDEST_WIRE_VERSION && server.getMinWireVersion() <= NEWEST_WIRE_VERSION;
    }

    private void syncServers(Started state) {
        Set<ServerAddress> addresses = state.discovery().servers().keySet();
        for (Server server : List.copyOf(servers.values())) {
            if (!addresses.contains(server.address)) {
                servers.remove(server.address);
                server.close(false);
            }
        }
        for (ServerAddress address : addresses) {
            if (!servers.containsKey(address)) {
                Server server = new Server(address, this, requireNonNull(accepted), state.uri(), loop);
                server.offer(requireNonNull(offered));
                servers.put(address, server);
                if (!state.uri().isLoadBalanced()) {
                    server.monitor.start();
                }
            }
        }
    }

    /** The servers whose versions are known. */
    private List<ServerDescription> described(Started state) {
        if (state.uri().isLoadBalanced()) {
            return balanced == null ? List.of() : List.of(balanced);
        }
        return state.discovery().servers().values().stream()
                .filter(ServerDescription::isOk)
                .toList();
    }

    private synchronized List<Route> routesAvoiding(Set<ServerAddress> avoided, boolean onlyNear) {
        List<Route> found = new ArrayList<>();
        if (started == null || hopeless != null) {
            return found;
        }
        ClusterType type = started.discovery().type();
        List<ServerDescription> known = described(started);
        IntSummaryStatistics wireVersions =
                known.stream().mapToInt(ServerDescription::getMaxWireVersion).summaryStatistics();
        Selection selection = started.selection();
        for (ServerDescription candidate :
                onlyNear ? selection.candidates(type, known, avoided) : selection.suitable(type, known, avoided)) {
            Server server = server(candidate.getAddress());
            if (server != null) {
                found.add(Route.to(server, candidate, type, started.uri().readPreference(), wireVersions));
            }
        }
        return found;
    }
}

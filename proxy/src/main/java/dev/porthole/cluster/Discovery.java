package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import com.mongodb.connection.ClusterType;
import com.mongodb.connection.ServerDescription;
import com.mongodb.connection.ServerType;
import com.mongodb.connection.TopologyVersion;
import dev.porthole.wire.ErrorReply;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which servers make up the deployment: the state machine of MongoDB's discovery specification, with no I/O. */
final class Discovery {
    private final Map<ServerAddress, ServerDescription> servers = new LinkedHashMap<>();
    private final Elections elections = new Elections();
    private final ClusterUri uri;
    private final List<ServerAddress> seeds;
    private final boolean singleSeed;
    private ClusterType type;
    private @Nullable String setName;
    private @Nullable String lastRejection;
    private @Nullable ServerAddress doubted;
    private int rebuilds;

    Discovery(ClusterUri uri, List<ServerAddress> seeds) {
        this.uri = uri;
        this.seeds = seeds;
        setName = uri.replicaSet();
        type = declaredType(uri);
        if (uri.isLoadBalanced()) {
            servers.put(seeds.get(0), Descriptions.loadBalancer(seeds.get(0)));
        } else {
            seeds.forEach(this::add);
        }
        singleSeed = servers.size() == 1;
    }

    private static ClusterType declaredType(ClusterUri uri) {
        if (uri.isLoadBalanced()) {
            return ClusterType.LOAD_BALANCED;
        }
        if (uri.isDirect()) {
            return ClusterType.STANDALONE;
        }
        return uri.replicaSet() == null ? ClusterType.UNKNOWN : ClusterType.REPLICA_SET;
    }

    /** {@code STANDALONE} stands for any single server, a member that is connected to directly included. */
    ClusterType type() {
        return type;
    }

    Map<ServerAddress, ServerDescription> servers() {
        return servers;
    }

    @Nullable
    String setName() {
        return setName;
    }

    /** Why a server was last left out, which explains a deployment that has none left. */
    @Nullable
    String lastRejection() {
        return lastRejection;
    }

    /** Whether a server says that it is the primary, and is not believed. */
    boolean doubtsAPrimary() {
        return doubted != null && servers.containsKey(doubted);
    }

    /** How often the replica set has turned out to count its elections anew. */
    int rebuilds() {
        return rebuilds;
    }

    /**
     * Goes back to the seeds if no member answers, and says whether it did. The specification drops a server for good,
     * but a set that is being rebuilt can start as standalones, and come back under other names.
     */
    boolean reseed() {
        if (servers.isEmpty()) {
            type = declaredType(uri);
            setName = uri.replicaSet();
        } else if (type != ClusterType.REPLICA_SET || servers.values().stream().anyMatch(ServerDescription::isOk)) {
            return false;
        }
        seeds.forEach(this::add);
        return true;
    }

    /** Takes the hosts of a new SRV answer. */
    void replaceHosts(Collection<ServerAddress> hosts) {
        servers.keySet().retainAll(hosts);
        hosts.forEach(this::add);
    }

    /** Takes a command's error, and says whether it was news that made the server unknown. */
    boolean onError(ServerAddress address, ErrorReply error) {
        ServerDescription current = servers.get(address);
        TopologyVersion version = Descriptions.topologyVersion(error.document());
        if (current == null || !error.isStateChange() || compare(version, current.getTopologyVersion()) <= 0) {
            return false;
        }
        update(Descriptions.unknown(address, error.toServerError(), version));
        return true;
    }

    void update(ServerDescription server) {
        ServerAddress address = server.getAddress();
        ServerDescription current = servers.get(address);
        if (current == null
                || type == ClusterType.LOAD_BALANCED
                || compare(server.getTopologyVersion(), current.getTopologyVersion()) < 0) {
            return;
        }
        servers.put(address, server);
        elections.hear(server);
        if (address.equals(doubted)) {
            doubted = null;
            lastRejection = null;
        }
        if (!server.isOk()) {
            return;
        }
        if (type == ClusterType.UNKNOWN) {
            type = switch (server.getType()) {
                case STANDALONE -> singleSeed ? ClusterType.STANDALONE : ClusterType.UNKNOWN;
                case SHARD_ROUTER -> ClusterType.SHARDED;
                case REPLICA_SET_GHOST -> ClusterType.UNKNOWN;
                default -> ClusterType.REPLICA_SET;
            };
        }
        if (type == ClusterType.STANDALONE) {
            if (uri.isDirect() && setName != null && !setName.equals(server.getSetName())) {
                lastRejection = address + " is not a member of the replica set " + setName;
                servers.put(address, Descriptions.unknown(address));
            }
        } else if (type == ClusterType.SHARDED) {
            if (!server.isShardRouter()) {
                reject(address, "is not a mongos, unlike the others");
            }
        } else if (server.isStandAlone() || server.isShardRouter()) {
            reject(address, "is not a member of a replica set");
        } else if (server.getType() != ServerType.REPLICA_SET_GHOST) {
            updateMember(server);
        }
    }

    private void updateMember(ServerDescription member) {
        ServerAddress address = member.getAddress();
        if (setName == null) {
            setName = member.getSetName();
        }
        if (!Objects.equals(setName, member.getSetName())) {
            reject(address, "is not a member of the replica set " + setName);
        } else if (member.isPrimary()) {
            updatePrimary(member);
        } else {
            if (servers.values().stream().noneMatch(ServerDescription::isPrimary)) {
                peers(member).forEach(this::add);
            }
            String ownName = member.getCanonicalAddress();
            if (ownName != null && !new ServerAddress(ownName).equals(address)) {
                reject(address, "calls itself " + ownName);
            }
        }
    }

    private void updatePrimary(ServerDescription primary) {
        ServerAddress address = primary.getAddress();
        if (!elections.accept(primary) && !acceptAsRebuilt(primary)) {
            servers.put(address, Descriptions.unknown(address));
            doubted = address;
            lastRejection = address + " is the primary of an older election than one seen before";
            return;
        }
        servers.replaceAll((other, description) ->
                description.isPrimary() && !other.equals(address) ? Descriptions.unknown(other) : description);
        replaceHosts(peers(primary));
        if (!servers.containsKey(address)) {
            lastRejection = address + " belongs to a replica set that lists its members under other names";
        }
    }

    private boolean acceptAsRebuilt(ServerDescription primary) {
        if (servers.values().stream().filter(ServerDescription::isPrimary).count() > 1) {
            return false;
        }
        if (elections.acceptAsRebuilt(primary)) {
            rebuilds++;
            return true;
        }
        // Those who could vouch for it may all be new.
        peers(primary).forEach(this::add);
        return false;
    }

    private static List<ServerAddress> peers(ServerDescription member) {
        return Stream.of(member.getHosts(), member.getPassives(), member.getArbiters())
                .flatMap(Collection::stream)
                .map(ServerAddress::new)
                .toList();
    }

    private void add(ServerAddress address) {
        servers.computeIfAbsent(address, Descriptions::unknown);
    }

    private void reject(ServerAddress address, String reason) {
        servers.remove(address);
        lastRejection = address + " " + reason;
    }

    /** Versions of different processes cannot be ordered, and then the one that came last counts as newer. */
    private static int compare(@Nullable TopologyVersion incoming, @Nullable TopologyVersion current) {
        if (incoming == null || current == null || !incoming.getProcessId().equals(current.getProcessId())) {
            return 1;
        }
        return Long.compare(incoming.getCounter(), current.getCounter());
    }
}

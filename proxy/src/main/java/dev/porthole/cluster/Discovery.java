package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import com.mongodb.connection.ClusterType;
import com.mongodb.connection.ServerDescription;
import com.mongodb.connection.ServerType;
import com.mongodb.connection.TopologyVersion;
import dev.porthole.wire.ErrorReply;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.bson.types.ObjectId;
import org.jspecify.annotations.Nullable;

/** Which servers make up the deployment: the state machine of MongoDB's discovery specification, with no I/O. */
final class Discovery {
    /** From MongoDB 6.0 on, the election outranks the configuration's version. */
    private static final int ELECTION_FIRST_WIRE_VERSION = 17;

    private final Map<ServerAddress, ServerDescription> servers = new LinkedHashMap<>();
    private final boolean direct;
    private final boolean singleSeed;
    private ClusterType type;
    private @Nullable String setName;
    private @Nullable ObjectId maxElectionId;
    private @Nullable Integer maxSetVersion;
    private @Nullable String lastRejection;

    Discovery(ClusterUri uri, List<ServerAddress> seeds) {
        direct = uri.isDirect();
        setName = uri.replicaSet();
        if (uri.isLoadBalanced()) {
            type = ClusterType.LOAD_BALANCED;
            servers.put(seeds.get(0), Descriptions.loadBalancer(seeds.get(0)));
        } else {
            type = direct ? ClusterType.STANDALONE : setName == null ? ClusterType.UNKNOWN : ClusterType.REPLICA_SET;
            seeds.forEach(this::add);
        }
        singleSeed = servers.size() == 1;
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
            if (direct && setName != null && !setName.equals(server.getSetName())) {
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
        if (!acceptElection(primary)) {
            servers.put(address, Descriptions.unknown(address));
            return;
        }
        servers.replaceAll((other, description) ->
                description.isPrimary() && !other.equals(address) ? Descriptions.unknown(other) : description);
        replaceHosts(peers(primary));
        if (!servers.containsKey(address)) {
            lastRejection = address + " belongs to a replica set that lists its members under other names";
        }
    }

    /** Whether a primary is the newest that has been seen. */
    private boolean acceptElection(ServerDescription primary) {
        ObjectId electionId = primary.getElectionId();
        Integer setVersion = primary.getSetVersion();
        int byElection = Objects.compare(electionId, maxElectionId, Comparator.nullsFirst(ObjectId::compareTo));
        int byVersion = Objects.compare(setVersion, maxSetVersion, Comparator.nullsFirst(Integer::compareTo));
        if (primary.getMaxWireVersion() >= ELECTION_FIRST_WIRE_VERSION) {
            if (byElection < 0 || (byElection == 0 && byVersion < 0)) {
                return false;
            }
            maxElectionId = electionId;
            maxSetVersion = setVersion;
            return true;
        }
        if (electionId != null && setVersion != null) {
            if (maxElectionId != null && (byVersion < 0 || (byVersion == 0 && byElection < 0))) {
                return false;
            }
            maxElectionId = electionId;
        }
        if (byVersion > 0) {
            maxSetVersion = setVersion;
        }
        return true;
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

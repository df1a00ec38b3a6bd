package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import com.mongodb.connection.ServerDescription;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.bson.types.ObjectId;
import org.jspecify.annotations.Nullable;

/** Tells a replica set's primary from one that has been deposed and does not know it yet. */
final class Elections {
    /** From MongoDB 6.0 on, the election outranks the configuration's version. */
    private static final int ELECTION_FIRST_WIRE_VERSION = 17;

    /** Whom each member has named as its primary since a primary was last accepted. Older word may be outdated. */
    private final Map<ServerAddress, ServerAddress> named = new HashMap<>();

    private @Nullable ObjectId maxElectionId;
    private @Nullable Integer maxSetVersion;

    void hear(ServerDescription server) {
        String primary = server.getPrimary();
        if (primary == null) {
            named.remove(server.getAddress());
        } else {
            named.put(server.getAddress(), new ServerAddress(primary));
        }
    }

    /** Whether a primary is the newest that has been seen. */
    boolean accept(ServerDescription primary) {
        boolean newest = advanceTo(primary);
        if (newest) {
            named.clear();
        }
        return newest;
    }

    /**
     * Accepts a primary of an older election if most voters follow it. A deposed one has lost them, so this set was
     * rebuilt or restored, and counts its elections anew.
     */
    boolean acceptAsRebuilt(ServerDescription primary) {
        // Passive members are left out, since they may have no vote.
        List<ServerAddress> voters = Stream.concat(primary.getHosts().stream(), primary.getArbiters().stream())
                .map(ServerAddress::new)
                .toList();
        long followers = voters.stream()
                .filter(voter -> primary.getAddress().equals(named.get(voter)))
                .count();
        if (2 * followers <= voters.size()) {
            return false;
        }
        maxElectionId = null;
        maxSetVersion = null;
        return accept(primary);
    }

    private boolean advanceTo(ServerDescription primary) {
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
}

package dev.porthole.cluster;

import com.mongodb.ReadPreference;
import com.mongodb.connection.ServerDescription;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Tells an operator why no server can take a read, and what to look at. */
final class Shortage {
    private Shortage() {}

    static String describe(Discovery discovery, ReadPreference preference) {
        List<String> seen = new ArrayList<>();
        discovery.servers().forEach((address, server) -> seen.add(address + " is " + server.getType()));
        if (discovery.lastRejection() != null) {
            seen.add(discovery.lastRejection());
        }
        return "No suitable server: " + String.join("; ", seen) + ". " + advice(discovery, preference);
    }

    private static String advice(Discovery discovery, ReadPreference preference) {
        Collection<ServerDescription> servers = discovery.servers().values();
        if (discovery.doubtsAPrimary()) {
            return "Either that primary has been deposed, or the replica set was rebuilt. It is used once most members"
                    + " name it as their primary. Check that they can be reached from here.";
        }
        if (servers.stream().noneMatch(ServerDescription::isOk)) {
            return "Check the hosts and replicaSet in MONGODB_URI. If the members' own names cannot be reached from"
                    + " here, set directConnection=true.";
        }
        if (preference.equals(ReadPreference.primary())
                || servers.stream().noneMatch(server -> server.isPrimary() || server.isSecondary())) {
            return "Check that the replica set has a primary, and that its name can be reached from here.";
        }
        return "Check readPreference in MONGODB_URI: no member fits " + preference + ".";
    }
}

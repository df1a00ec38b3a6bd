package dev.porthole.cluster;

import com.mongodb.ReadPreference;
import com.mongodb.connection.ClusterType;
import com.mongodb.connection.ServerDescription;
import dev.porthole.command.Deployment;
import dev.porthole.wire.Request;
import java.util.IntSummaryStatistics;
import org.bson.BsonDocument;

/**
 * A server that may take a read, with what a command needs on its way there.
 *
 * @param readPreference the encoded {@code $readPreference} field, if this server must be told
 */
@SuppressWarnings("ArrayRecordComponent") // Routes are never compared.
record Route(Server server, byte[] readPreference, long roundTripNanos, Deployment deployment) {
    static Route to(
            Server server,
            ServerDescription description,
            ClusterType type,
            ReadPreference preference,
            IntSummaryStatistics wireVersions) {
        boolean sharded = description.isShardRouter() || type == ClusterType.LOAD_BALANCED;
        return new Route(
                server,
                readPreferenceField(preference, type, description),
                description.getRoundTripTimeNanos(),
                new Deployment(
                        sharded,
                        !sharded || preference.getName().startsWith("primary"),
                        wireVersions.getMin(),
                        wireVersions.getMax()));
    }

    private static byte[] readPreferenceField(ReadPreference preference, ClusterType type, ServerDescription server) {
        boolean primary = preference.equals(ReadPreference.primary());
        // A member that was named directly answers whatever its role.
        boolean named = type == ClusterType.STANDALONE && server.isReplicaSetMember();
        if (server.isStandAlone() || (primary && !named)) {
            return new byte[0];
        }
        ReadPreference sent = primary ? ReadPreference.primaryPreferred() : preference;
        return Request.fields(new BsonDocument("$readPreference", sent.toDocument()));
    }
}

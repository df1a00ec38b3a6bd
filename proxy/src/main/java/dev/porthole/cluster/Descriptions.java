package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import com.mongodb.Tag;
import com.mongodb.TagSet;
import com.mongodb.connection.ServerConnectionState;
import com.mongodb.connection.ServerDescription;
import com.mongodb.connection.ServerType;
import com.mongodb.connection.TopologyVersion;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Makes the description of a server, from its answer to {@code hello} or from the lack of one. */
final class Descriptions {
    private Descriptions() {}

    static ServerDescription unknown(ServerAddress address) {
        return unknown(address, null, null);
    }

    static ServerDescription unknown(
            ServerAddress address, @Nullable Throwable cause, @Nullable TopologyVersion version) {
        return ServerDescription.builder()
                .address(address)
                .state(ServerConnectionState.CONNECTING)
                .exception(cause)
                .topologyVersion(version)
                .build();
    }

    static ServerDescription loadBalancer(ServerAddress address) {
        return answered(address, ServerType.LOAD_BALANCER).build();
    }

    @SuppressWarnings("JavaUtilDate") // The driver's description takes a Date.
    static ServerDescription of(ServerAddress address, BsonDocument hello, long roundTripNanos) {
        BsonValue lastWrite = hello.getDocument("lastWrite", new BsonDocument()).get("lastWriteDate");
        List<Tag> tags = new ArrayList<>();
        hello.getDocument("tags", new BsonDocument())
                .forEach(
                        (name, value) -> tags.add(new Tag(name, value.asString().getValue())));
        return answered(address, type(hello))
                .roundTripTime(roundTripNanos, TimeUnit.NANOSECONDS)
                .minWireVersion(
                        hello.getNumber("minWireVersion", new BsonInt32(0)).intValue())
                .maxWireVersion(
                        hello.getNumber("maxWireVersion", new BsonInt32(0)).intValue())
                .setName(text(hello, "setName"))
                .canonicalAddress(text(hello, "me"))
                .primary(text(hello, "primary"))
                .hosts(hosts(hello, "hosts"))
                .passives(hosts(hello, "passives"))
                .arbiters(hosts(hello, "arbiters"))
                .tagSet(new TagSet(tags))
                .electionId(
                        hello.isObjectId("electionId")
                                ? hello.getObjectId("electionId").getValue()
                                : null)
                .setVersion(
                        hello.isNumber("setVersion")
                                ? hello.getNumber("setVersion").intValue()
                                : null)
                .topologyVersion(topologyVersion(hello))
                .lastWriteDate(
                        lastWrite == null
                                ? null
                                : new Date(lastWrite.asDateTime().getValue()))
                .build();
    }

    static @Nullable TopologyVersion topologyVersion(BsonDocument reply) {
        return reply.isDocument("topologyVersion") ? new TopologyVersion(reply.getDocument("topologyVersion")) : null;
    }

    private static ServerDescription.Builder answered(ServerAddress address, ServerType type) {
        return ServerDescription.builder()
                .address(address)
                .state(ServerConnectionState.CONNECTED)
                .ok(true)
                .type(type);
    }

    private static ServerType type(BsonDocument hello) {
        if (flag(hello, "isreplicaset")) {
            return ServerType.REPLICA_SET_GHOST;
        }
        if (!hello.containsKey("setName")) {
            return "isdbgrid".equals(text(hello, "msg")) ? ServerType.SHARD_ROUTER : ServerType.STANDALONE;
        }
        if (flag(hello, "hidden")) {
            return ServerType.REPLICA_SET_OTHER;
        }
        if (flag(hello, hello.containsKey("isWritablePrimary") ? "isWritablePrimary" : "ismaster")) {
            return ServerType.REPLICA_SET_PRIMARY;
        }
        if (flag(hello, "secondary")) {
            return ServerType.REPLICA_SET_SECONDARY;
        }
        return flag(hello, "arbiterOnly") ? ServerType.REPLICA_SET_ARBITER : ServerType.REPLICA_SET_OTHER;
    }

    private static Set<String> hosts(BsonDocument hello, String key) {
        Set<String> hosts = new LinkedHashSet<>();
        for (BsonValue host : hello.getArray(key, new BsonArray())) {
            hosts.add(host.asString().getValue().toLowerCase(Locale.ROOT));
        }
        return hosts;
    }

    private static boolean flag(BsonDocument hello, String key) {
        return BsonBoolean.TRUE.equals(hello.get(key));
    }

    private static @Nullable String text(BsonDocument hello, String key) {
        return hello.isString(key) ? hello.getString(key).getValue() : null;
    }
}

package dev.porthole.cluster;

import static dev.porthole.cluster.SpecFiles.documents;
import static dev.porthole.cluster.SpecFiles.flag;
import static dev.porthole.cluster.SpecFiles.number;
import static dev.porthole.cluster.SpecFiles.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.ServerAddress;
import com.mongodb.connection.ServerDescription;
import com.mongodb.connection.ServerType;
import dev.porthole.wire.Connector;
import dev.porthole.wire.ErrorReply;
import dev.porthole.wire.WireFailure;
import dev.porthole.wire.WireFailure.Step;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Compares the kind of deployment, each server's type, set, versions and pool generation. The session timeout is read
 * from each connection's own greeting, so the deployment has none to compare.
 */
@EnabledIfSystemProperty(named = SpecFiles.PROPERTY, matches = ".+")
class DiscoverySpecTest {
    static final Map<String, ServerType> SERVER_TYPES = Map.of(
            "Unknown", ServerType.UNKNOWN,
            "PossiblePrimary", ServerType.UNKNOWN,
            "Standalone", ServerType.STANDALONE,
            "Mongos", ServerType.SHARD_ROUTER,
            "LoadBalancer", ServerType.LOAD_BALANCER,
            "RSPrimary", ServerType.REPLICA_SET_PRIMARY,
            "RSSecondary", ServerType.REPLICA_SET_SECONDARY,
            "RSArbiter", ServerType.REPLICA_SET_ARBITER,
            "RSOther", ServerType.REPLICA_SET_OTHER,
            "RSGhost", ServerType.REPLICA_SET_GHOST);

    @TestFactory
    Stream<DynamicTest> discovery() throws IOException {
        return SpecFiles.each("server-discovery-and-monitoring", DiscoverySpecTest::run);
    }

    private static void run(String name, BsonDocument test) {
        ClusterUri uri = ClusterUri.parse(text(test, "uri"));
        Discovery discovery = new Discovery(uri, uri.hosts());
        // This loop runs no task, so no monitor or pool ever connects to the hosts that a file names.
        Topology topology = new Topology(new EmbeddedChannel().eventLoop());
        topology.start(
                uri,
                discovery,
                new Connector(uri.connectionSettings(PoolClient.AMPLE, List.of(), null, null), new LongAdder()));
        for (BsonDocument phase : documents(test, "phases")) {
            if (phase.containsKey("responses")) {
                for (BsonValue response : phase.getArray("responses")) {
                    String address = response.asArray().get(0).asString().getValue();
                    answer(
                            topology,
                            new ServerAddress(address),
                            response.asArray().get(1).asDocument());
                }
            }
            documents(phase, "applicationErrors").forEach(error -> fail(topology, error));
            verify(name, topology, discovery, phase.getDocument("outcome"));
        }
    }

    private static void answer(Topology topology, ServerAddress address, BsonDocument hello) {
        Server server = topology.server(address);
        if (server != null) {
            topology.onChecked(
                    server,
                    ErrorReply.isOk(hello)
                            ? Descriptions.of(address, hello, 0)
                            : Descriptions.unknown(address, new WireFailure(Step.HELLO, "no answer"), null));
        }
    }

    private static void fail(Topology topology, BsonDocument error) {
        Server server = topology.server(new ServerAddress(text(error, "address")));
        int generation = (int) number(error, "generation", server.pool.generation());
        if (text(error, "type").equals("command")) {
            topology.onErrorReply(server, generation, new ErrorReply(error.getDocument("response")));
        } else if (text(error, "when").equals("beforeHandshakeCompletes")) {
            topology.onConnectFailure(server, new WireFailure(Step.HELLO, "no answer"));
        } else if (text(error, "type").equals("timeout")) {
            topology.checkAllSoon();
        } else {
            topology.onNetworkError(server, generation, new WireFailure(Step.NETWORK, "reset"));
        }
    }

    private static void verify(String name, Topology topology, Discovery discovery, BsonDocument outcome) {
        Map<ServerAddress, ServerDescription> servers = discovery.servers();
        assertThat(typeOf(discovery)).isEqualTo(text(outcome, "topologyType"));
        assertThat(discovery.setName()).isEqualTo(text(outcome, "setName"));
        assertThat(servers).hasSize(outcome.getDocument("servers").size());
        outcome.getDocument("servers").forEach((address, expected) -> {
            ServerAddress key = new ServerAddress(address);
            verify(servers.get(key), topology.server(key), expected.asDocument());
        });
        if (outcome.containsKey("compatible")) {
            List<ServerDescription> known = servers.values().stream()
                    .filter(server -> server.isOk() && server.getType() != ServerType.LOAD_BALANCER)
                    .toList();
            if (flag(outcome, "compatible")
                    && known.stream().anyMatch(server -> server.getMaxWireVersion() < Topology.OLDEST_WIRE_VERSION)) {
                SpecFiles.inapplicable(name, "it takes a server older than 5.0 for compatible");
            }
            assertThat(known.stream().allMatch(Topology::isSupported)).isEqualTo(flag(outcome, "compatible"));
        }
    }

    private static void verify(ServerDescription actual, Server server, BsonDocument expected) {
        assertThat(actual.getType()).isEqualTo(SERVER_TYPES.get(text(expected, "type")));
        if (expected.containsKey("setName")) {
            assertThat(actual.getSetName()).isEqualTo(text(expected, "setName"));
        }
        if (expected.isObjectId("electionId")) {
            assertThat(actual.getElectionId())
                    .isEqualTo(expected.getObjectId("electionId").getValue());
        }
        if (expected.isNumber("setVersion")) {
            assertThat(actual.getSetVersion()).isEqualTo((int) number(expected, "setVersion", 0));
        }
        if (expected.containsKey("topologyVersion")) {
            assertThat(actual.getTopologyVersion()).isEqualTo(Descriptions.topologyVersion(expected));
        }
        if (expected.containsKey("pool")) {
            assertThat(server.pool.generation()).isEqualTo(number(expected.getDocument("pool"), "generation", -1));
        }
    }

    private static String typeOf(Discovery discovery) {
        return switch (discovery.type()) {
            case UNKNOWN -> "Unknown";
            case STANDALONE -> "Single";
            case SHARDED -> "Sharded";
            case LOAD_BALANCED -> "LoadBalanced";
            case REPLICA_SET ->
                discovery.servers().values().stream().anyMatch(ServerDescription::isPrimary)
                        ? "ReplicaSetWithPrimary"
                        : "ReplicaSetNoPrimary";
        };
    }
}

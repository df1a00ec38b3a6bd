package dev.porthole.cluster;

import static dev.porthole.cluster.SpecFiles.documents;
import static dev.porthole.cluster.SpecFiles.flag;
import static dev.porthole.cluster.SpecFiles.number;
import static dev.porthole.cluster.SpecFiles.text;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import com.mongodb.ServerAddress;
import com.mongodb.Tag;
import com.mongodb.TagSet;
import com.mongodb.connection.ClusterType;
import com.mongodb.connection.ServerConnectionState;
import com.mongodb.connection.ServerDescription;
import com.mongodb.connection.ServerType;
import java.io.IOException;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = SpecFiles.PROPERTY, matches = ".+")
class SelectionSpecTest {
    @TestFactory
    Stream<DynamicTest> selection() throws IOException {
        return SpecFiles.each("server-selection/server_selection", SelectionSpecTest::select);
    }

    @TestFactory
    Stream<DynamicTest> staleness() throws IOException {
        return SpecFiles.each("max-staleness", SelectionSpecTest::select);
    }

    @TestFactory
    Stream<DynamicTest> roundTripAverage() throws IOException {
        return SpecFiles.each(
                "server-selection/rtt",
                (name, test) -> assertThat(
                                Selection.averageRoundTrip(nanos(test, "avg_rtt_ms"), nanos(test, "new_rtt_ms")))
                        .isEqualTo(nanos(test, "new_avg_rtt")));
    }

    @TestFactory
    Stream<DynamicTest> choiceWithinTheWindow() throws IOException {
        return SpecFiles.each("server-selection/in_window", (name, test) -> {
            List<BsonDocument> servers = documents(test, "mocked_topology_state");
            // More draws than a file asks for, so that chance cannot fail it.
            List<String> picks = Stream.generate(
                            () -> Selection.pick(servers, server -> (int) number(server, "operation_count", 0)))
                    .map(server -> text(server, "address"))
                    .limit(50_000)
                    .toList();
            BsonDocument outcome = test.getDocument("outcome");
            double tolerance = outcome.getNumber("tolerance").doubleValue();
            outcome.getDocument("expected_frequencies")
                    .forEach((address, expected) -> assertThat(
                                    picks.stream().filter(address::equals).count() / (double) picks.size())
                            .isCloseTo(expected.asNumber().doubleValue(), within(tolerance)));
        });
    }

    private static void select(String name, BsonDocument test) {
        if ("write".equals(text(test, "operation"))) {
            SpecFiles.inapplicable(name, "Porthole never writes");
        }
        String uri = uriOf(test);
        if (flag(test, "error")) {
            assertThatIllegalArgumentException().isThrownBy(() -> ClusterUri.parse(uri));
            return;
        }
        long staleness = number(test.getDocument("read_preference"), "maxStalenessSeconds", 90);
        if (staleness > 0 && staleness < 90) {
            assertThatIllegalArgumentException().isThrownBy(() -> ClusterUri.parse(uri));
            SpecFiles.inapplicable(name, "maxStalenessSeconds under 90 stops the start, whatever the deployment");
        }
        ClusterUri parsed = ClusterUri.parse(uri);
        BsonDocument topology = test.getDocument("topology_description");
        List<ServerDescription> servers = documents(topology, "servers").stream()
                .map(SelectionSpecTest::describe)
                .toList();
        for (String key : List.of("suitable_servers", "in_latency_window")) {
            int threshold = key.equals("suitable_servers") ? Integer.MAX_VALUE : parsed.localThresholdMs();
            Selection selection = new Selection(parsed.readPreference(), parsed.heartbeatMs(), threshold);
            assertThat(selection.candidates(typeOf(topology), servers, addresses(test, "deprioritized_servers")))
                    .map(ServerDescription::getAddress)
                    .containsExactlyInAnyOrderElementsOf(addresses(test, key));
        }
    }

    private static String uriOf(BsonDocument test) {
        BsonDocument preference = test.getDocument("read_preference");
        String mode = preference.containsKey("mode") ? text(preference, "mode") : "primary";
        StringBuilder uri = new StringBuilder("mongodb://a/?readPreference=" + mode);
        uri.append("&heartbeatFrequencyMS=").append(number(test, "heartbeatFrequencyMS", 10_000));
        if (preference.containsKey("maxStalenessSeconds")) {
            uri.append("&maxStalenessSeconds=").append(number(preference, "maxStalenessSeconds", 0));
        }
        if (!mode.equalsIgnoreCase("primary")) {
            for (BsonDocument tags : documents(preference, "tag_sets")) {
                uri.append("&readPreferenceTags=")
                        .append(tags.keySet().stream()
                                .map(key -> key + ":" + text(tags, key))
                                .collect(joining(",")));
            }
        }
        return uri.toString();
    }

    private static ServerDescription describe(BsonDocument server) {
        ServerType type = DiscoverySpecTest.SERVER_TYPES.get(text(server, "type"));
        BsonDocument tags = server.getDocument("tags", new BsonDocument());
        return ServerDescription.builder()
                .address(new ServerAddress(text(server, "address")))
                .state(ServerConnectionState.CONNECTED)
                .ok(type != ServerType.UNKNOWN)
                .type(type)
                .roundTripTime(number(server, "avg_rtt_ms", 0), MILLISECONDS)
                .maxWireVersion((int) number(server, "maxWireVersion", 21))
                .lastUpdateTimeNanos(MILLISECONDS.toNanos(number(server, "lastUpdateTime", 0)))
                .lastWriteDate(
                        new Date(number(server.getDocument("lastWrite", new BsonDocument()), "lastWriteDate", 0)))
                .tagSet(new TagSet(tags.keySet().stream()
                        .map(key -> new Tag(key, text(tags, key)))
                        .toList()))
                .build();
    }

    private static ClusterType typeOf(BsonDocument topology) {
        return switch (text(topology, "type")) {
            case "Unknown" -> ClusterType.UNKNOWN;
            case "Single" -> ClusterType.STANDALONE;
            case "Sharded" -> ClusterType.SHARDED;
            case "LoadBalanced" -> ClusterType.LOAD_BALANCED;
            default -> ClusterType.REPLICA_SET;
        };
    }

    private static Set<ServerAddress> addresses(BsonDocument test, String key) {
        return documents(test, key).stream()
                .map(server -> new ServerAddress(text(server, "address")))
                .collect(toSet());
    }

    private static long nanos(BsonDocument test, String key) {
        return test.isNumber(key) ? Math.round(test.getNumber(key).doubleValue() * 1e6) : -1;
    }
}

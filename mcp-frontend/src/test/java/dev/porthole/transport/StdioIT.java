package dev.porthole.transport;

import static dev.porthole.transport.Depot.call;
import static dev.porthole.transport.Depot.cancel;
import static dev.porthole.transport.Depot.count;
import static dev.porthole.transport.Depot.modern;
import static dev.porthole.transport.Depot.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StdioIT {
    private static Session shared;

    @BeforeAll
    static void start() {
        shared = new Session(Depot.launcher().set("LOG_LEVEL", "debug"));
    }

    @AfterAll
    static void stop() {
        shared.close();
    }

    @ParameterizedTest
    @CsvSource({"2024-11-05,2024-11-05", "2025-06-18,2025-06-18", "2025-11-25,2025-11-25", "2099-01-01,2025-11-25"})
    void initializeEchoesAKnownVersionAndOffersTheNewestOtherwise(String asked, String given) throws IOException {
        JsonNode reply = shared.ask(request(1, "initialize", "'protocolVersion':'" + asked + "'"));

        assertThat(reply.at("/result/protocolVersion").asString()).isEqualTo(given);
        assertThat(reply.at("/result/serverInfo/name").asString()).isEqualTo("porthole");
    }

    @ParameterizedTest
    @CsvSource({
        "server/discover,''",
        "tools/list,''",
        "resources/list,''",
        "resources/templates/list,''",
        "resources/read,'\"uri\":\"mongodb://collections\"'"
    })
    void aModernResultIsCompleteAndNeverCacheable(String method, String params) throws IOException {
        JsonNode result = shared.ask(modern(1, method, params)).path("result");

        assertThat(result.path("resultType").asString()).isEqualTo("complete");
        assertThat(result.path("cacheScope").asString()).isEqualTo("private");
        assertThat(result.path("ttlMs").asInt(-1)).isZero();
        assertThat(result.at("/_meta/io.modelcontextprotocol~1serverInfo/name").asString())
                .isEqualTo("porthole");
    }

    @Test
    void anUnknownModernVersionIsToldTheSupportedOnes() throws IOException {
        JsonNode reply = shared.ask(modern(1, "tools/list", "").replace("2026-07-28", "2099-01-01"));

        assertThat(reply.at("/error/code").asInt()).isEqualTo(-32022);
        assertThat(reply.at("/error/data"))
                .isEqualTo(Reply.parse("{supported: ['2026-07-28'], requested: '2099-01-01'}"));
    }

    @Test
    void storedTextSurvivesBothLayersOfJson() throws IOException {
        JsonNode page = page(shared.ask(modern("a", "tools/call", call("find", "parts", ",'limit':200"))));

        assertThat(page.findValuesAsString("label")).hasSize(120).containsOnly(Depot.LABEL);
    }

    static Stream<Arguments> badLines() {
        return Stream.of(
                Arguments.of("not json", -32700, "null", "Parse error"),
                Arguments.of("{\"id\":7,\"method\":", -32700, "7", "ends before"),
                Arguments.of(find("{'code':1,'code':2}"), -32700, "7", "Duplicate"),
                Arguments.of(find("{'code':1e999}"), -32700, "7", "out of range"),
                Arguments.of(find("[".repeat(50_000) + "]".repeat(50_000)), -32700, "7", "depth"),
                Arguments.of(find("{'code':'" + "x".repeat(20_000_000) + "'}"), -32600, "7", "1048576 bytes"),
                Arguments.of("x".repeat(3_000_000), -32600, "null", "1048576 bytes"),
                Arguments.of("[" + request(7, "ping", "") + "]", -32600, "null", "batches"),
                Arguments.of("{\"id\":7,\"method\":\"ping\"}", -32600, "7", "jsonrpc"),
                Arguments.of(request(1.5, "ping", ""), -32600, "null", "id must be"),
                Arguments.of(request(7, "prompts/list", ""), -32601, "7", "Method not found"),
                Arguments.of(request(7, "tools/call", ""), -32602, "7", "params.name"),
                Arguments.of(request(7, "tools/call", "'name':'insert'"), -32602, "7", "Unknown tool"),
                Arguments.of(request(7, "tools/call", "'name':'find','arguments':[]"), -32602, "7", "an object"));
    }

    @ParameterizedTest(name = "{index}: {3}")
    @MethodSource("badLines")
    void aBadLineGetsAnErrorAndTheNextIsServed(String line, int code, String id, String cause) throws IOException {
        JsonNode reply = shared.ask(line);

        assertThat(reply.at("/error/code").asInt()).isEqualTo(code);
        assertThat(reply.at("/error/message").asString()).contains(cause);
        assertThat(reply.path("id").toString()).isEqualTo(id);
        assertThat(page(shared.ask(count(8, "parts"))).path("count").asInt()).isEqualTo(120);
    }

    @Test
    void blankLinesAndCarriageReturnsAreHarmless() throws IOException {
        assertThat(shared.ask("\r\n \n" + request(3, "ping", "") + "\r"))
                .isEqualTo(Reply.parse("{jsonrpc: '2.0', id: 3, result: {}}"));
    }

    @Test
    void aWholeLineIsAnsweredWhileTheNextIsStillArriving() throws IOException {
        String next = count(2, "parts");
        OutputStream stdin = shared.process().getOutputStream();

        stdin.write((count(1, "parts") + "\n\n" + next.substring(0, 20)).getBytes(UTF_8));
        stdin.flush();

        assertThat(shared.receive().path("id").asInt()).isOne();
        assertThat(shared.ask(next.substring(20)).path("id").asInt()).isEqualTo(2);
    }

    @Test
    void aCancelledCallStopsInMongoDbAndGetsNoReply() throws IOException {
        shared.send(count(40, "endless"));
        Depot.awaitRunning("endless", 1);

        shared.send(cancel(40));

        Depot.awaitRunning("endless", 0);
        assertThat(shared.ask(request(41, "ping", "")).path("id").asInt()).isEqualTo(41);
    }

    @Test
    void theLogIsJsonLinesWithoutTheCallersValues() throws IOException {
        shared.ask(find("{'code':'a-private-value'}"));

        assertThat(shared.porthole.log()).doesNotContain("a-private-value");
        assertThat(shared.porthole.log().lines())
                .isNotEmpty()
                .allSatisfy(line -> assertThat(Reply.parse(line).has("time")).isTrue());
    }

    @Test
    void theEndOfInputAnswersAWholeBurstAndThenExits() throws Exception {
        try (Session session = new Session(Depot.launcher())) {
            Depot.hold();
            session.send(count(0, "held"));
            for (int id = 1; id < 1000; id++) {
                session.send(count(id, "parts"));
            }
            session.process().getOutputStream().write(count(1000, "parts").getBytes(UTF_8));
            session.process().getOutputStream().close();
            Depot.release();

            List<JsonNode> replies = session.process()
                    .inputReader(UTF_8)
                    .lines()
                    .map(Reply::parse)
                    .toList();

            assertThat(replies)
                    .allMatch(reply -> page(reply).has("count"))
                    .extracting(reply -> reply.path("id").asInt())
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.rangeClosed(0, 1000).boxed().toList());
            assertThat(session.process().waitFor()).isZero();
        }
    }

    @Test
    void sigtermAnswersTheCallInFlightAndThenExits() throws Exception {
        try (Session session = new Session(Depot.launcher())) {
            Depot.hold();
            session.send(count(1, "held"));
            Depot.awaitRunning("held", 1);

            session.porthole.server().signal("TERM");
            Waiting.until("it drains", () -> session.porthole.log().contains("Stopping"));
            Depot.release();

            assertThat(page(session.receive()).path("count").asInt()).isEqualTo(20);
            assertThat(session.process().waitFor()).isZero();
        }
    }

    @Test
    void aReloadedPolicyIsAnnouncedToAClientThatInitialized() throws IOException {
        try (Session session = new Session(Depot.launcher())) {
            session.ask(request(1, "initialize", ""));

            Files.writeString(session.porthole.policyFile(), Depot.POLICY.replace("held", "renamed"));

            assertThat(session.receive().path("method").asString()).isEqualTo("notifications/tools/list_changed");
            assertThat(session.receive().path("method").asString()).isEqualTo("notifications/resources/list_changed");
            assertThat(session.ask(request(2, "tools/list", "")).toString()).contains("depot.renamed");
        }
    }

    private static String find(String filter) {
        return request(7, "tools/call", call("find", "parts", ",'filter':" + filter));
    }

    private static JsonNode page(JsonNode reply) {
        return Reply.parse(reply.at("/result/content/0/text").asString());
    }

    private record Session(Porthole porthole) implements AutoCloseable {
        Session(Launcher launcher) {
            this(launcher.stdio());
        }

        Process process() {
            return porthole.process();
        }

        void send(String line) throws IOException {
            process().getOutputStream().write((line + "\n").getBytes(UTF_8));
            process().getOutputStream().flush();
        }

        JsonNode receive() throws IOException {
            String line = process().inputReader(UTF_8).readLine();
            assertThat(line).as(porthole::log).isNotNull();
            return Reply.parse(line);
        }

        JsonNode ask(String line) throws IOException {
            send(line);
            return receive();
        }

        @Override
        public void close() {
            porthole.close();
        }
    }
}

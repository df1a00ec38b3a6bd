package dev.porthole.transport;

import static dev.porthole.transport.Depot.call;
import static dev.porthole.transport.Depot.cancel;
import static dev.porthole.transport.Depot.count;
import static dev.porthole.transport.Depot.modern;
import static dev.porthole.transport.Depot.request;
import static dev.porthole.transport.RawHttp.post;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.process.Loopback;
import dev.porthole.transport.RawHttp.Response;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpIT {
    private static final String OTHER_TOKEN = "the-token-of-another-caller-0123456789";
    private static final String VERSION = "MCP-Protocol-Version: 2026-07-28";
    private static final String PING = request(1, "ping", "");
    private static final String PARTS = "{\"count\":120}";

    private static Porthole porthole;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        Path tokens = tokenFile(folder);
        porthole = Depot.launcher()
                .set("MCP_HTTP_AUTH_TOKEN", "the-token-that-clients-share-0123456789")
                .set("MCP_AUTH_TOKENS_PATH", tokens.toString())
                .set("MCP_HTTP_MAX_BODY_BYTES", "4096")
                .set("JAVA_OPTS", "-Dio.netty.leakDetection.level=paranoid")
                .http();
    }

    private static Path tokenFile(Path folder) throws Exception {
        String hash =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(OTHER_TOKEN.getBytes(UTF_8)));
        return Files.writeString(
                folder.resolve("tokens.json"),
                "{\"version\": 1, \"tokens\": [{\"name\": \"other\", \"sha256\": \"" + hash + "\"}]}");
    }

    @AfterAll
    static void stop() {
        String log = porthole.log();
        porthole.close();
        assertThat(log).doesNotContain("\"level\":\"error\"");
    }

    @Test
    @Timeout(120)
    void aBodyThatIsHeldBackDoesNotOutliveItsToken(@TempDir Path folder) throws Exception {
        Path tokens = tokenFile(folder);
        String bearer = "Authorization: Bearer " + OTHER_TOKEN;
        try (Porthole revoking = Depot.launcher()
                        .set("MCP_HTTP_AUTH_TOKEN", porthole.token())
                        .set("MCP_AUTH_TOKENS_PATH", tokens.toString())
                        .http();
                RawHttp kept = new RawHttp(revoking);
                RawHttp revoked = new RawHttp(revoking)) {
            String body = count(1, "parts");
            String head = kept.message("POST /mcp", body, bearer, "Expect: 100-continue")
                    .replace(body, "");
            assertThat(kept.write(head).response().status()).isEqualTo(100);
            assertThat(revoked.write(head).response().status()).isEqualTo(100);
            Thread.sleep(200);
            assertThat(kept.write(body).response().text()).isEqualTo(PARTS);

            Files.writeString(tokens, "{\"version\": 1, \"tokens\": []}");
            while (post(revoking, PING, bearer).status() == 200) {
                Thread.sleep(50);
            }

            assertThat(revoked.write(body).response().status()).isEqualTo(401);
        }
    }

    @Test
    void theJavaClientListsAndCallsTools() {
        assertThat(porthole.client().listTools().tools())
                .extracting(tool -> tool.name())
                .containsExactly("find", "aggregate", "count", "distinct", "describe");
        assertThat(porthole.call("find", "{database: 'depot', collection: 'parts', filter: {code: 5}}")
                        .json()
                        .findValuesAsString("label"))
                .containsExactly(Depot.LABEL);
    }

    @ParameterizedTest
    @CsvSource({
        "Host: localhost, 200",
        "Host: LOCALHOST:9, 200",
        "Host: [::1]:3000, 200",
        "Host: rebound.example, 403",
        "Host: localhost.rebound.example, 403",
        "Host:, 400",
        "Origin: http://localhost:PORT, 200",
        "Origin: http://localhost:1, 403",
        "Origin: https://rebound.example:PORT, 403",
        "Origin: null, 403",
        "Authorization:, 401",
        "Authorization: Bearer wrong, 401",
        "authorization: Bearer second, 400",
        "Content-Type: text/plain, 415",
        "Content-Type:, 415",
        "Content-Type: Application/JSON; charset=utf-8, 200",
        "MCP-Protocol-Version: 2025-06-18, 200",
        "MCP-Protocol-Version: 1999-01-01, 400",
        "Mcp-Session-Id: from-another-replica, 200",
        "Mcp-Method: tools/list, 400"
    })
    void aHeaderDecidesTheStatusAndTheConnectionLivesOn(String header, int status) throws IOException {
        try (RawHttp http = new RawHttp(porthole)) {
            http.post(
                    PING, header.replace("PORT", Integer.toString(porthole.url().getPort())));

            assertThat(http.response().status()).isEqualTo(status);
            assertThat(http.post(PING).response().status()).isEqualTo(200);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "GET /mcp, 405",
        "DELETE /mcp, 405",
        "POST /mcpx, 404",
        "POST /mcp/, 200",
        "POST /mcp?client=a, 200",
        "GET /.well-known/oauth-protected-resource, 404"
    })
    void onlyAPostToTheEndpointIsServed(String methodAndPath, int status) throws IOException {
        try (RawHttp http = new RawHttp(porthole)) {
            assertThat(http.write(http.message(methodAndPath, PING)).response().status())
                    .isEqualTo(status);
        }
    }

    @Test
    void aMissingTokenIsChallenged() throws IOException {
        assertThat(post(porthole, PING, "Authorization:").headers().get("WWW-Authenticate"))
                .startsWith("Bearer");
    }

    @ParameterizedTest
    @ValueSource(strings = {"count", "=?base64?Y291bnQ=?="})
    void aModernCallWhoseHeadersMatchIsAnswered(String name) throws IOException {
        Response response = post(
                porthole,
                modern(1, "tools/call", call("count", "parts", "")),
                VERSION,
                "Mcp-Method: tools/call",
                "Mcp-Name: " + name);

        assertThat(response.text()).isEqualTo(PARTS);
        assertThat(response.headers()).containsEntry("Cache-Control", "no-store");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "MCP-Protocol-Version:",
                "MCP-Protocol-Version: 2025-11-25",
                "Mcp-Method:",
                "Mcp-Method: tools/list",
                "Mcp-Name:",
                "Mcp-Name: find",
                "Mcp-Name: =?base64?!?=",
                "mcp-name: count"
            })
    void aModernCallWhoseHeadersDifferFromItsBodyIsRefused(String header) throws IOException {
        Response response = post(
                porthole,
                modern(1, "tools/call", call("count", "parts", "")),
                VERSION,
                "Mcp-Method: tools/call",
                "Mcp-Name: count",
                header);

        assertThat(List.of(response.status(), response.errorCode())).containsExactly(400, -32020);
    }

    @Test
    void protocolErrorsSetTheStatusForModernClientsOnly() throws IOException {
        Response unknown = post(porthole, modern(1, "prompts/list", ""), VERSION, "Mcp-Method: prompts/list");
        Response noMeta = post(porthole, request(1, "tools/list", ""), VERSION, "Mcp-Method: tools/list");
        Response legacy = post(porthole, request(1, "prompts/list", ""));

        assertThat(List.of(unknown.status(), unknown.errorCode())).containsExactly(404, -32601);
        assertThat(List.of(noMeta.status(), noMeta.errorCode())).containsExactly(400, -32602);
        assertThat(List.of(legacy.status(), legacy.errorCode())).containsExactly(200, -32601);
    }

    @Test
    void aNotificationGetsAnEmpty202() throws IOException {
        Response response = post(porthole, "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}");

        assertThat(response.status()).isEqualTo(202);
        assertThat(response.body()).isEmpty();
    }

    @Test
    void badBodiesAreRefusedAndTheConnectionLivesOn() throws IOException {
        String chunked = "Transfer-Encoding: chunked";
        try (RawHttp http = new RawHttp(porthole)) {
            assertThat(http.post("{").response().errorCode()).isEqualTo(-32700);
            assertThat(http.post(" ".repeat(3_000_000)).response().status()).isEqualTo(413);
            assertThat(http.post(chunks(" ".repeat(4096), PING), chunked, "Content-Length:")
                            .response()
                            .status())
                    .isEqualTo(413);
            assertThat(http.post(chunks(" ".repeat(4096 - PING.length()), PING), chunked, "Content-Length:")
                            .response()
                            .status())
                    .isEqualTo(200);
        }
    }

    @Test
    void textThatIsNotHttpGets400AndAClosedConnection() throws IOException {
        try (RawHttp http = new RawHttp(porthole)) {
            assertThat(http.write("hello\r\n\r\n").response().status()).isEqualTo(400);
            assertThat(http.isClosedByServer()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"190, 200", "210, 400"})
    void aHeadMayHaveTwoHundredLines(int lines, int status) throws IOException {
        String[] headers =
                IntStream.range(0, lines).mapToObj(n -> "X-" + n + ": a").toArray(String[]::new);

        assertThat(post(porthole, PING, headers).status()).isEqualTo(status);
    }

    @Test
    void theResponseToAHeadHasNoBody() throws IOException {
        try (Socket socket = new Socket(porthole.url().getHost(), porthole.url().getPort())) {
            socket.getOutputStream()
                    .write("HEAD /mcp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".getBytes(UTF_8));

            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 401")
                    .endsWith("\r\n\r\n");
        }
    }

    @Test
    void aLongRunOfPipelinedRequestsIsAnsweredWhole() throws IOException {
        try (RawHttp http = new RawHttp(porthole)) {
            for (int id = 0; id < 300; id++) {
                http.post(id % 2 == 0 ? request(id, "ping", "") : count(id, "parts"));
            }
            for (int id = 0; id < 300; id++) {
                assertThat(http.response().json().path("id").asInt()).isEqualTo(id);
            }
        }
    }

    @Test
    void aClientThatExpects100IsToldToGoOn() throws IOException {
        try (RawHttp http = new RawHttp(porthole)) {
            http.post("", "Expect: 100-continue", "Content-Length: " + PING.length());

            assertThat(http.response().status()).isEqualTo(100);
            assertThat(http.write(PING).response().status()).isEqualTo(200);
        }
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrder() throws IOException {
        try (RawHttp http = new RawHttp(porthole)) {
            http.write(http.message("POST /mcp", count(1, "parts"))
                    + http.message("POST /mcp", PING, "Authorization:")
                    + http.message("POST /mcp", request(3, "ping", ""), "Connection: close"));

            assertThat(http.response().text()).isEqualTo(PARTS);
            assertThat(http.response().status()).isEqualTo(401);
            assertThat(http.response().json().path("id").asInt()).isEqualTo(3);
            assertThat(http.isClosedByServer()).isTrue();
        }
    }

    @Test
    void aDisconnectionStopsTheCallInMongoDb() throws IOException {
        try (RawHttp http = new RawHttp(porthole)) {
            http.post(
                    modern(1, "tools/call", call("count", "endless", "")),
                    VERSION,
                    "Mcp-Method: tools/call",
                    "Mcp-Name: count");
            Depot.awaitRunning("endless", 1);
        }

        Depot.awaitRunning("endless", 0);
        assertThat(post(porthole, count(2, "parts")).text()).isEqualTo(PARTS);
    }

    @Test
    void aCancellationStopsOnlyTheCallOfTheClientThatSentIt() throws IOException {
        String mine = newSession();
        String theirs = newSession();
        try (RawHttp cancelled = new RawHttp(porthole);
                RawHttp sameToken = new RawHttp(porthole);
                RawHttp otherCaller = new RawHttp(porthole)) {
            cancelled.post(count(5, "endless"), mine);
            Depot.awaitRunning("endless", 1);
            Depot.hold();
            sameToken.post(count(5, "held"), theirs);
            otherCaller.post(count(5, "held"), mine, "Authorization: Bearer " + OTHER_TOKEN);
            Depot.awaitRunning("held", 2);

            assertThat(post(porthole, cancel(5), mine).status()).isEqualTo(202);

            assertThat(cancelled.response().body()).isEmpty();
            Depot.awaitRunning("endless", 0);
            Depot.release();
            assertThat(sameToken.response().text()).isEqualTo("{\"count\":20}");
            assertThat(otherCaller.response().text()).isEqualTo("{\"count\":20}");
        }
    }

    @Test
    void sigtermClosesIdleConnectionsAndAnswersTheCallInFlight() throws Exception {
        try (Porthole stopping = Depot.launcher().http();
                RawHttp idle = new RawHttp(stopping);
                RawHttp busy = new RawHttp(stopping)) {
            idle.post(PING).response();
            Depot.hold();
            busy.post(count(1, "held"));
            Depot.awaitRunning("held", 1);

            stopping.server().signal("TERM");

            assertThat(idle.isClosedByServer()).isTrue();
            Depot.release();
            assertThat(busy.response().text()).isEqualTo("{\"count\":20}");
            assertThat(stopping.process().waitFor()).isZero();
            assertThat(Loopback.accepts(stopping.url().getPort())).isFalse();
        }
    }

    private static String newSession() throws IOException {
        return "Mcp-Session-Id: "
                + post(porthole, request(0, "initialize", "")).headers().get("Mcp-Session-Id");
    }

    private static String chunks(String first, String second) {
        return "%x\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n".formatted(first.length(), first, second.length(), second);
    }
}

package dev.porthole.chart;

import static dev.porthole.chart.Helm.example;
import static dev.porthole.demo.client.Reply.parse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import io.modelcontextprotocol.client.McpSyncClient;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.bson.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Porthole started with the environment and files of the chart's pods, against a real MongoDB. */
@Tag("chart")
class ChartServingIT {
    private static final String FIND = "{database: 'shop', collection: 'orders', sort: {number: 1}}";
    private static final JsonNode ACME_ORDERS = parse("[{number: 1, status: 'open', total: 10}]");
    private static final JsonNode GLOBEX_ORDERS = parse("[{number: 2, status: 'paid', total: 20}]");
    private static final String NUMBERS_ONLY = """
            {"version": 1, "databases": {"shop": {"collections": {"orders": {
              "allowedFields": ["number"], "sortableFields": ["number"]}}}}}""";

    private static LocalMongo mongo;
    private static String readerUri;

    private final Release release = new Release();
    private final int port = Loopback.freePort();
    private final int adminPort = Loopback.freePort();
    private final String ports = "ports.mcp=" + port + ",ports.admin=" + adminPort;
    private final String token = UUID.randomUUID().toString();

    @TempDir
    Path scratch;

    @BeforeAll
    static void startMongo() {
        mongo = LocalMongo.startSecured();
        readerUri = mongo.createReader("porthole", "shop");
        mongo.client()
                .getDatabase("shop")
                .getCollection("orders")
                .insertMany(List.of(
                        Document.parse("{tenant: 'acme', number: 1, status: 'open', total: 10, margin: 3}"),
                        Document.parse("{tenant: 'globex', number: 2, status: 'paid', total: 20, margin: 4}")));
    }

    @AfterAll
    static void stopMongo() {
        mongo.close();
    }

    @BeforeEach
    void addTheSecretsThatTheExamplesName() throws NoSuchAlgorithmException {
        // A Secret made from a file usually ends in a newline.
        release.addSecret("mongodb", Map.of("uri", readerUri + "\n"));
        release.addSecret("porthole-tokens", tokensFile(token, "acme"));
    }

    @Test
    void theSidecarPassesItsProbesAndAnswersTheAgent() throws IOException {
        Kubelet kubelet = podOf(example("sidecar", "--set", ports));
        Map<String, String> agent = kubelet.environmentOf("agent");

        try (Porthole porthole = startReady(kubelet)) {
            assertThat(porthole.url()).hasToString(agent.get("PORTHOLE_URL"));
            assertThat(orders(porthole.client(agent.get("PORTHOLE_TOKEN")))).isEqualTo(ACME_ORDERS);
        }
    }

    @Test
    void theSidecarsHelmTestPasses() throws IOException {
        Kubelet kubelet = new Kubelet(
                release, release.install(example("sidecar", "--set", ports)).admitTestPod(), scratch);

        try (Porthole porthole = kubelet.startPorthole()) {
            assertThat(kubelet.runTestClient(port)).as(porthole.log()).contains("refuses a call", "lists its tools");
        }
    }

    @Test
    void theNamedTemplatesGiveAnotherChartsPodTheSameSidecar(@TempDir Path chart) throws IOException {
        release.addConfigMap("reports-policy", Map.of("policy.json", NUMBERS_ONLY));
        release.installParentChart(chart, "--set", ports.replace("ports.", "porthole.ports."));
        Kubelet kubelet = new Kubelet(release, release.admitPodOf(release.get("batch/v1", "jobs/reports")), scratch);

        try (Porthole porthole = startReady(kubelet)) {
            assertThat(orders(porthole.client(kubelet.environmentOf("agent").get("PORTHOLE_TOKEN"))))
                    .isEqualTo(parse("[{number: 1}, {number: 2}]"));
        }
        assertThat(release.get("apps/v1", "deployments").get("items")).isEmpty();
    }

    @Test
    void theGatewayPassesItsProbesAndItsHelmTestAndAnswersOnlyToItsOwnNames() throws IOException {
        try (Porthole porthole = startReady(podOf(example("gateway", "--set", ports)))) {
            assertThat(orders(porthole.client(token))).isEqualTo(ACME_ORDERS);
            assertThat(helmTest()).contains("refuses a call");
            assertThat(Curl.fetch("http://127.0.0.1:" + adminPort + "/metrics").body())
                    .contains("porthole_");

            String service = "porthole." + release.namespace();
            assertThat(Stream.of(
                            "porthole:3000",
                            service + ":3000",
                            service + ".svc.cluster.local:3000",
                            "porthole.example.com"))
                    .allSatisfy(host -> assertThat(statusOf(token, host)).isEqualTo(200));
            assertThat(statusOf(token, "other.example.com")).isEqualTo(403);
        }
    }

    @Test
    void aChangedPolicyOrTokensSecretAppliesWithoutARestart() throws IOException, NoSuchAlgorithmException {
        Kubelet kubelet = podOf(example("gateway", "--set", ports));
        String newToken = UUID.randomUUID().toString();

        try (Porthole porthole = startReady(kubelet)) {
            release.replaceSecret("porthole-tokens", tokensFile(newToken, "globex"));
            kubelet.syncVolumes();
            Waiting.until("the old token is refused", () -> statusOf(token, "porthole") == 401);
            McpSyncClient client = porthole.client(newToken);
            assertThat(orders(client)).isEqualTo(GLOBEX_ORDERS);

            release.install(example("gateway", "--set", ports, "--set-literal", "policy.content=" + NUMBERS_ONLY));
            kubelet.syncVolumes();
            Waiting.until("the new policy applies", () -> !orders(client).equals(GLOBEX_ORDERS));
            assertThat(orders(client)).isEqualTo(parse("[{number: 1}, {number: 2}]"));
        }
    }

    @Test
    void theGatewayAcceptsServiceAccountTokensMadeForItsAudience() throws IOException {
        Kubelet kubelet = podOf(example(
                "gateway",
                "--set",
                ports + ",auth.namedTokens.existingSecret=",
                "--set",
                "auth.oauth.kubernetes=true,auth.oauth.audience=porthole,auth.oauth.issuer="
                        + ControlPlane.shared().url(),
                "--set-literal",
                "policy.content=" + NUMBERS_ONLY));

        try (Porthole porthole = startReady(kubelet)) {
            assertThat(orders(porthole.client(release.serviceAccountToken("porthole"))))
                    .hasSize(2);
            assertThat(statusOf(release.serviceAccountToken(), "porthole")).isEqualTo(401);
            assertThat(Curl.fetch(porthole.url()
                                    .resolve("/.well-known/oauth-protected-resource/mcp")
                                    .toString())
                            .body())
                    .contains("https://porthole.example.com/mcp");
        }
    }

    @Test
    void theGatewayServesTlsFromASecret() throws IOException {
        // The API server made itself a pair for loopback, with the PKCS #1 key that is usual in such Secrets.
        Path certificate = ControlPlane.shared().certificate();
        release.addSecret(
                "listener",
                Map.of(
                        "tls.crt",
                        Folders.read(certificate),
                        "tls.key",
                        Folders.read(ControlPlane.shared().certificateKey())));

        try (Porthole porthole =
                startReady(podOf(example("gateway", "--set", ports + ",tls.existingSecret=listener")))) {
            assertThat(listTools("https", token, "--cacert", certificate.toString())
                            .body())
                    .as(porthole.log())
                    .contains("orders");
            assertThat(helmTest()).contains("refuses a call");
        }
    }

    @Test
    void withoutMongoDbThePodLivesButIsNotReady() throws IOException {
        release.replaceSecret("mongodb", Map.of("uri", "mongodb://127.0.0.1:" + Loopback.freePort()));
        Kubelet kubelet = podOf(example("gateway", "--set", ports));

        try (Porthole porthole = kubelet.startPorthole()) {
            Waiting.until("the start-up probe passes", () -> kubelet.probe("startupProbe") == 200);
            assertThat(kubelet.probe("livenessProbe")).as(porthole.log()).isEqualTo(200);
            assertThat(kubelet.probe("readinessProbe")).isEqualTo(503);
        }
    }

    private Kubelet podOf(List<String> chartAndFlags) {
        return new Kubelet(
                release, release.admitPodOf(release.install(chartAndFlags).deployment()), scratch);
    }

    private static Porthole startReady(Kubelet kubelet) throws IOException {
        Porthole porthole = kubelet.startPorthole();
        for (String probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
            Waiting.until("the " + probe + " passes", () -> kubelet.probe(probe) == 200);
        }
        return porthole;
    }

    private String helmTest() {
        return new Kubelet(release, release.admitTestPod(), scratch).runTestClient(port);
    }

    private static JsonNode orders(McpSyncClient client) {
        Reply reply = Reply.of(client, "find", FIND);
        assertThat(reply.isError()).as(reply.text()).isFalse();
        return reply.json().get("documents");
    }

    private int statusOf(String bearerToken, String host) {
        return listTools("http", bearerToken, "-H", "Host: " + host).status();
    }

    private Curl listTools(String scheme, String bearerToken, String flag, String value) {
        return Curl.fetch(
                scheme + "://127.0.0.1:" + port + "/mcp",
                "--oauth2-bearer",
                bearerToken,
                "-H",
                "Content-Type: application/json",
                "-H",
                "Accept: application/json, text/event-stream",
                "--data",
                "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/list\"}",
                flag,
                value);
    }

    private static Map<String, String> tokensFile(String token, String org) throws NoSuchAlgorithmException {
        String hash =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
        return Map.of("tokens.json", """
                {"version": 1, "tokens": [{"name": "agent", "sha256": "%s", "claims": {"org": "%s"}}]}""".formatted(hash, org));
    }
}

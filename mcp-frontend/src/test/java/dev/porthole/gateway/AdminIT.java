package dev.porthole.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.mongo.MongoProcess;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdminIT {
    private final int port = Loopback.freePort();

    @Test
    void readinessFollowsMongoDbAndLivenessDoesNot() {
        try (MongoProcess mongod = MongoProcess.mongod();
                Porthole porthole = withAdminPort(Tenants.launcher(mongod.uri() + "/?heartbeatFrequencyMS=500"))
                        .http()) {
            Waiting.until("it is ready", () -> get("/readyz").statusCode() == 200);

            mongod.kill();
            Waiting.until("it is not ready", () -> get("/readyz").statusCode() == 503);
            assertThat(get("/livez").statusCode()).isEqualTo(200);
            assertThat(get("/metrics").body()).contains("porthole_mongodb_up 0.0");

            mongod.restart();
            Waiting.until("it is ready again", () -> get("/readyz").statusCode() == 200);
            assertThat(porthole.call("count", Tenants.INVOICES).isError()).isFalse();
        }
    }

    @Test
    void readinessFollowsTheAuditTrailAndComesBackWithoutACall(@TempDir Path folder) throws IOException {
        Path logs = Files.createDirectory(folder.resolve("logs"));
        try (Porthole porthole = withAdminPort(Tenants.launcher())
                .set("MCP_AUDIT_PATH", logs.resolve("audit.log").toString())
                .http()) {
            Files.move(logs, folder.resolve("gone"));
            assertThat(porthole.call("count", Tenants.INVOICES).isError()).isTrue();
            assertThat(get("/readyz").body()).contains("the audit trail cannot be written");

            Files.createDirectory(logs);

            Waiting.until("it is ready again", () -> get("/readyz").statusCode() == 200);
            assertThat(Requests.records(Folders.read(logs.resolve("audit.log")), "resumed"))
                    .hasSize(1);
        }
    }

    @Test
    void metricsCountWhatHappenedAndNameNothingThatACallerChose() {
        try (Porthole porthole = withAdminPort(Tenants.launcher()).http()) {
            porthole.call("find", Tenants.INVOICES);
            porthole.call("find", "{database: 'tenants', collection: 'invented'}");
            Requests.send(Requests.toolCall(porthole, porthole.token(), "invented", "{}"))
                    .join();
            Requests.find(porthole, "invented");
            Folders.write(porthole.policyFile(), "{");
            Waiting.until("the bad policy shows", () -> get("/metrics").body().contains("{file=\"policy\"} 0.0"));

            assertThat(get("/metrics").body())
                    .contains(
                            "porthole_calls_total{tool=\"find\",verdict=\"ok\"} 1.0",
                            "porthole_calls_total{tool=\"find\",verdict=\"refused\"} 1.0",
                            "porthole_calls_total{tool=\"unknown\",verdict=\"refused\"} 1.0",
                            "porthole_rows_total{tool=\"find\"} 10.0",
                            "porthole_call_duration_seconds_count{tool=\"find\"} 2",
                            "porthole_login_failures_total{reason=\"unknown_token\"} 1.0",
                            "porthole_gate_refusals_total 0.0")
                    .doesNotContain("invented", "invoices", "org-1");
            assertThat(get("/mcp").statusCode()).isEqualTo(404);
        }
    }

    @Test
    void aConnectionGetsOneReplyAndCannotBeHeldByATrickle() throws IOException {
        try (Porthole porthole = withAdminPort(Tenants.launcher()).http();
                Socket trickling = new Socket(Loopback.HOST, port);
                Socket pipelining = new Socket(Loopback.HOST, port)) {
            pipelining
                    .getOutputStream()
                    .write("GET /livez HTTP/1.1\r\nExpect: more\r\n\r\n"
                            .repeat(3)
                            .getBytes(UTF_8));
            assertThat(new String(pipelining.getInputStream().readAllBytes(), UTF_8))
                    .containsOnlyOnce("HTTP/1.1")
                    .endsWith("ok\n");

            Waiting.until("the trickle is cut off", () -> !takesAByte(trickling));
            assertThat(porthole.call("count", Tenants.INVOICES).isError()).isFalse();
        }
    }

    private static boolean takesAByte(Socket socket) {
        try {
            socket.getOutputStream().write('G');
            return true;
        } catch (IOException closed) {
            return false;
        }
    }

    @Test
    void aPortInUseStopsTheStart() throws IOException {
        try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getByName(Loopback.HOST))) {
            Launcher.Finished finished = withAdminPort(Tenants.launcher()).run();

            assertThat(finished.status()).isNotZero();
            assertThat(finished.stderr()).contains("MCP_ADMIN_PORT: cannot listen");
        }
    }

    private Launcher withAdminPort(Launcher launcher) {
        return launcher.set("MCP_ADMIN_PORT", Integer.toString(port)).set("MCP_CALLER_CLAIMS", "{\"org\": \"org-1\"}");
    }

    private HttpResponse<String> get(String path) {
        return Requests.get(URI.create("http://" + Loopback.HOST + ":" + port + path));
    }
}

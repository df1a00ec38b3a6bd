package dev.porthole.gateway;

import static dev.porthole.gateway.Requests.find;
import static dev.porthole.gateway.Requests.owners;
import static dev.porthole.gateway.Requests.records;
import static dev.porthole.gateway.Requests.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.caller.NewToken;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.bson.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class LimitsIT {
    private static final NewToken FIRST = Tenants.token("first", 1);
    private static final NewToken SECOND = Tenants.token("second", 2);
    private static final NewToken TRIAL = NewToken.create("trial", Map.of("org", "org-3", "plan", "trial"), null);
    private static final NewToken EXPORT = NewToken.create("export", Map.of("org", "org-4", "plan", "export"), null);

    private static LocalMongo mongo;
    private static String tokens;

    private final int adminPort = Loopback.freePort();

    @BeforeAll
    static void start(@TempDir Path folder) {
        mongo = LocalMongo.start("--setParameter", "enableTestCommands=1");
        Tenants.load(mongo);
        tokens = Folders.write(folder.resolve("tokens.json"), Tenants.tokenFile(FIRST, SECOND, TRIAL, EXPORT))
                .toString();
    }

    @AfterEach
    void releaseQueries() {
        failPoint("mode: 'off'");
    }

    @AfterAll
    static void stop() {
        mongo.close();
    }

    @Test
    void callsAndRowsAreLimitedForEachCallerAndARoleOverridesTheSettings() {
        try (Porthole porthole = serve(Map.of("MCP_RATE_LIMIT_PER_MINUTE", "5", "MCP_ROW_LIMIT_PER_HOUR", "15"))) {
            assertThat(owners(reply(find(porthole, FIRST.secret())))).hasSize(10);
            assertThat(reply(find(porthole, FIRST.secret())).text())
                    .containsPattern("15 rows an hour. Retry in \\d+ seconds")
                    .doesNotContain("org-1");
            assertThat(owners(reply(find(porthole, SECOND.secret())))).hasSize(10);

            assertThat(burst(porthole, SECOND, "describe", 20).stream()
                            .map(call -> reply(call.join()).text()))
                    .anyMatch(text -> text.contains("5 calls a minute. Retry in"));
            assertThat(burst(porthole, TRIAL, "count", 3).stream().map(call -> reply(call.join())))
                    .filteredOn(Reply::isError)
                    .hasSize(2);
            assertThat(burst(porthole, EXPORT, "find", 32))
                    .allSatisfy(call -> assertThat(owners(reply(call.join()))).hasSize(10));
            assertThat(verdicts(porthole)).containsOnly("ok", "limited");
        }
    }

    @Test
    void whileOneCallerHolds500SlowQueriesAnotherIsAnswered() {
        holdDistinctQueries();
        try (Porthole porthole =
                serve(Map.of("MONGODB_QUERY_TIMEOUT_MS", "300000", "MONGODB_URI", mongo.uri() + "/?maxPoolSize=8"))) {
            List<CompletableFuture<HttpResponse<String>>> slow = burst(porthole, FIRST, "distinct", 500);
            Waiting.until(
                    "three quarters of the pool are taken", () -> metrics().contains("porthole_share_waiting 494.0"));

            assertThat(owners(reply(find(porthole, SECOND.secret())))).containsOnly("org-2");
            assertThat(slow).noneMatch(CompletableFuture::isDone);

            slow.forEach(call -> call.cancel(true));
            Waiting.until("each has its line", () -> verdicts(porthole).size() == 501);
            assertThat(verdicts(porthole)).filteredOn("cancelled"::equals).hasSize(500);
            assertThat(owners(reply(find(porthole, FIRST.secret())))).containsOnly("org-1");
            Waiting.until(
                    "MongoDB has stopped them",
                    () -> mongo.client()
                            .getDatabase("admin")
                            .runCommand(new Document("currentOp", 1).append("command.aggregate", "invoices"))
                            .getList("inprog", Document.class)
                            .isEmpty());
        }
    }

    @Test
    void inCompanyLongQueriesRunSideBySideAndEachOnce() {
        try (Porthole porthole = serve(Map.of("MONGODB_QUERY_TIMEOUT_MS", "300000"))) {
            long before = failPoint(
                    "mode: 'alwaysOn', data: {failCommands: ['aggregate'], blockConnection: true, blockTimeMS: 3000}");
            List<CompletableFuture<HttpResponse<String>>> slow = burst(porthole, FIRST, "distinct", 8);
            Waiting.until("all run at once", () -> metrics().contains("porthole_pool_in_use 8.0"));
            assertThat(owners(reply(find(porthole, SECOND.secret())))).containsOnly("org-2");

            assertThat(slow)
                    .allSatisfy(call -> assertThat(reply(call.join()).text()).contains("org-1"));
            assertThat(failPoint("mode: 'off'") - before).isEqualTo(8);
        }
    }

    @Test
    void throttlingIsToldAsSuchAndItsCodeIsRecorded() {
        failPoint("mode: 'alwaysOn', data: {failCommands: ['aggregate'], errorCode: 16500}");
        try (Porthole porthole = serve(Map.of())) {
            assertThat(reply(burst(porthole, FIRST, "distinct", 1).get(0).join())
                            .text())
                    .doesNotContain("types");

            assertThat(verdicts(porthole)).containsExactly("busy");
            assertThat(records(porthole.log(), "call").get(0).path("code").asInt())
                    .isEqualTo(16500);
        }
    }

    @Test
    void aCallThatWaitsTooLongForItsShareIsToldWhenToRetry() {
        holdDistinctQueries();
        try (Porthole porthole =
                serve(Map.of("MONGODB_QUERY_TIMEOUT_MS", "4000", "MONGODB_URI", mongo.uri() + "/?maxPoolSize=4"))) {
            List<CompletableFuture<HttpResponse<String>>> slow = burst(porthole, FIRST, "distinct", 12);

            assertThat(slow.stream().map(call -> reply(call.join()).text()))
                    .anyMatch(text -> text.contains("share of the database. Retry in 5 seconds"));
            assertThat(verdicts(porthole)).hasSize(12).contains("timeout", "limited");
        }
    }

    private Porthole serve(Map<String, String> settings) {
        var launcher = Tenants.launcher(mongo.uri())
                .set("MCP_AUTH_TOKENS_PATH", tokens)
                .set("MCP_ADMIN_PORT", Integer.toString(adminPort));
        settings.forEach(launcher::set);
        return launcher.http();
    }

    private String metrics() {
        return Requests.get(URI.create("http://127.0.0.1:" + adminPort + "/metrics"))
                .body();
    }

    /** MongoDB sits on every pipeline, which is how a distinct is run, and still answers a plain find. */
    private static void holdDistinctQueries() {
        failPoint("mode: 'alwaysOn', data: {failCommands: ['aggregate'], blockConnection: true, blockTimeMS: 300000}");
    }

    /** Gives how often it has been hit. */
    private static long failPoint(String fields) {
        return mongo.client()
                .getDatabase("admin")
                .runCommand(Document.parse("{configureFailPoint: 'failCommand', " + fields + "}"))
                .get("count", Number.class)
                .longValue();
    }

    private static List<CompletableFuture<HttpResponse<String>>> burst(
            Porthole porthole, NewToken token, String tool, int calls) {
        String arguments =
                tool.equals("distinct") ? Tenants.INVOICES.replace("}", ", field: 'owner'}") : Tenants.INVOICES;
        return Stream.generate(() -> Requests.send(Requests.toolCall(porthole, token.secret(), tool, arguments)))
                .limit(calls)
                .toList();
    }

    private static List<String> verdicts(Porthole porthole) {
        return records(porthole.log(), "call").stream()
                .map(record -> record.path("verdict"))
                .map(JsonNode::asString)
                .toList();
    }
}

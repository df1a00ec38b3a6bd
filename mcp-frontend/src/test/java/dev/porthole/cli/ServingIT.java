package dev.porthole.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Launcher.Finished;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.mongo.MongoProcess;
import dev.porthole.demo.process.Waiting;
import dev.porthole.transport.Depot;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.bson.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ServingIT {
    private static final int FIVE_MB = 5_000_000;
    private static final String SCANS = "{database: 'archive', collection: 'scans', limit: 200}";

    @BeforeAll
    static void storeLargeDocuments() {
        MongoCollection<Document> scans =
                LocalMongo.shared().client().getDatabase("archive").getCollection("scans");
        for (int i = 0; i < 8; i++) {
            scans.insertOne(new Document("body", "x".repeat(FIVE_MB)));
        }
    }

    @AfterAll
    static void dropLargeDocuments() {
        LocalMongo.shared().client().getDatabase("archive").drop();
    }

    @Test
    void mistakesStopTheStartAndAreAllNamed() {
        Finished start = new Launcher()
                .set("MONGODB_URI", "https://reader:s3cret@localhost")
                .set("MCP_TRANSPORT", "http")
                .set("MCP_HTTP_AUTH_TOKEN", "s3cret")
                .set("LOG_LEVEL", "silent")
                .run();

        assertThat(start.status()).isOne();
        assertThat(start.stdout()).isEmpty();
        assertThat(start.stderr())
                .contains("MONGODB_URI: ", "MONGODB_ALLOWED_DATABASES: ", "MCP_HTTP_AUTH_TOKEN: ")
                .doesNotContain("s3cret", "Exception");
    }

    @Test
    void aMistakeInThePolicyStopsTheStartWithItsPath() {
        Finished start = Depot.launcher()
                .policy(Depot.POLICY.replace("requiredFilter", "requiredFitler"))
                .run();

        assertThat(start.status()).isOne();
        assertThat(start.stderr()).contains("databases.depot.collections.parts.requiredFitler");
    }

    @Test
    void aPortThatIsTakenStopsTheStart() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Finished start = Depot.launcher()
                    .set("MCP_TRANSPORT", "http")
                    .set("MCP_HTTP_AUTH_TOKEN", "t".repeat(32))
                    .set("MCP_HTTP_PORT", Integer.toString(taken.getLocalPort()))
                    .run();

            assertThat(start.status()).isOne();
            assertThat(start.stderr()).contains("MCP_HTTP_PORT: cannot listen");
        }
    }

    @Test
    void aSilentServerWritesNothing() {
        assertThat(Depot.launcher().set("LOG_LEVEL", "silent").run()).isEqualTo(new Finished(0, "", ""));
    }

    @Test
    void theServerStartsWhileMongoDbIsDownAndAnswersOnceItIsBack() {
        String count = "{database: 'depot', collection: 'parts'}";
        try (MongoProcess mongo = MongoProcess.mongod()) {
            mongo.kill();
            try (Porthole porthole = Launcher.of(mongo.uri(), Depot.NAME)
                    .policy(Depot.POLICY)
                    .set("MONGODB_CONNECT_TIMEOUT_MS", "2000")
                    .stdio()) {
                assertThat(porthole.client().listTools().tools()).hasSize(5);
                Reply down = porthole.call("count", count);
                assertThat(down.isError()).isTrue();
                assertThat(down.text()).contains("MongoDB").doesNotContain(mongo.address());

                mongo.restart();

                Waiting.until(
                        "calls are answered",
                        () -> porthole.call("count", count).text().equals("{\"count\":0}"));
            }
        }
    }

    @Test
    void thirtyTwoCallsAtOnceOverHugeDocumentsFitASmallContainer() throws Exception {
        ExecutorService clients = Executors.newFixedThreadPool(32);
        try (Porthole porthole = archive().set("JAVA_OPTS", "-XX:MaxRAM=128m").http()) {
            List<Callable<Reply>> calls = Stream.<Callable<Reply>>generate(() -> () -> porthole.call("find", SCANS))
                    .limit(32)
                    .toList();

            for (Future<Reply> reply : clients.invokeAll(calls)) {
                assertThat(reply.get().text()).hasSizeLessThan(262_144).contains("\"truncated\":true");
            }
        } finally {
            clients.shutdown();
        }
    }

    @Test
    void aRaisedBudgetIsServedWithNoFlags() {
        try (Porthole porthole =
                archive().set("MCP_MAX_RESPONSE_BYTES", "16000000").stdio()) {
            assertThat(porthole.call("find", SCANS).json().findValuesAsString("body"))
                    .extracting(String::length)
                    .containsExactly(FIVE_MB, FIVE_MB, FIVE_MB);
        }
    }

    private static Launcher archive() {
        return Launcher.of(LocalMongo.shared().uri(), "archive")
                .set("MONGODB_CONNECT_TIMEOUT_MS", "60000")
                .set("MONGODB_QUERY_TIMEOUT_MS", "120000")
                .policy("""
                        {"version": 1, "databases": {"archive": {"collections": {
                          "scans": {"allowedFields": ["body"]}}}}}""");
    }
}

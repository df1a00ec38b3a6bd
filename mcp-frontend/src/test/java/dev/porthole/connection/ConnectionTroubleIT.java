package dev.porthole.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionTroubleIT {
    private static final String POLICY = """
            {"version": 1, "databases": {"trouble": {"collections": {"orders": {"allowedFields": ["_id"]}}}}}""";

    @ParameterizedTest
    @CsvSource({
        "nobody:hunter2@CLOSED/, TCP connection failed",
        "nobody:hunter2@OPEN/?tls=true, TLS handshake failed",
        "nobody:hunter2@OPEN/, login failed",
        "nobody:hunter2@OPEN/?replicaSet=other, No suitable server"
    })
    void theLogNamesTheStepAndTheModelLearnsNoTopology(String location, String step) {
        String uri = "mongodb://"
                + location.replace("OPEN", LocalMongo.shared().address())
                        .replace("CLOSED", Loopback.HOST + ":" + Loopback.freePort());
        try (Porthole porthole = Launcher.of(uri, "trouble")
                .set("MONGODB_QUERY_TIMEOUT_MS", "1500")
                .set("LOG_LEVEL", "debug")
                .policy(POLICY)
                .stdio()) {
            Waiting.until("the log names the step", () -> {
                Reply reply = porthole.call("count", "{database: 'trouble', collection: 'orders'}");
                assertThat(reply.isError()).isTrue();
                assertThat(reply.text()).contains("MongoDB is unavailable").doesNotContain(Loopback.HOST, "nobody");
                return porthole.log().contains(step);
            });

            assertThat(porthole.log()).contains("Check ").doesNotContain("hunter2");
        }
    }

    @Test
    void aLoginMechanismThatIsNotImplementedStopsTheStartByName() {
        Launcher.Finished finished = Launcher.of(
                        "mongodb://key:hunter2@" + LocalMongo.shared().address() + "/?authMechanism=MONGODB-AWS",
                        "trouble")
                .run();

        assertThat(finished.status()).isNotZero();
        assertThat(finished.stderr()).contains("MONGODB_URI", "MONGODB-AWS").doesNotContain("hunter2");
    }
}

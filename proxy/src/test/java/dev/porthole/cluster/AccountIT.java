package dev.porthole.cluster;

import static dev.porthole.cluster.PoolClient.AMPLE;
import static dev.porthole.plan.PoolCommands.read;
import static dev.porthole.plan.PoolCommands.readAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.command.CallFailure;
import dev.porthole.command.ServerError;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Waiting;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The account changes while the pool is open. */
class AccountIT {
    private static final int AUTHENTICATION_FAILED = 18;

    @AutoClose
    private static LocalMongo mongo;

    private static Observed server;

    @BeforeAll
    static void startServer() {
        mongo = LocalMongo.startSecured();
        server = new Observed(mongo.client());
        server.fill("few", 3, "");
    }

    private static void create(String user) {
        server.admin("{createUser: '" + user + "', pwd: 'secret', roles: ['readAnyDatabase']}");
    }

    private static void drop(String user) {
        server.admin("{dropUser: '" + user + "'}");
    }

    private static String uri(String login, String options) {
        return "mongodb://" + login + "@" + mongo.address() + "/?" + options;
    }

    @Test
    void noCallFailsAfterTheAccountIsMadeAnew() {
        create("anew");
        try (PoolClient client = new PoolClient(uri("anew:secret", "minPoolSize=6&retryReads=false"))) {
            Waiting.until("the pool has filled", () -> client.cluster.stats().connections() >= 6);

            drop("anew");
            create("anew");

            assertThat(Stream.generate(() -> client.start(readAll("few")))
                            .limit(20)
                            .toList())
                    .allMatch(call -> call.awaitUninterruptibly().isSuccess());
        }
    }

    @Test
    void whileTheAccountIsGoneCallsSaySoAndThePoolIsNotReady() {
        create("gone");
        try (PoolClient client = new PoolClient(uri("gone:secret", ""))) {
            client.read(readAll("few"));
            drop("gone");

            CallFailure failure = client.failureOf(readAll("few"), AMPLE);

            assertThat(failure).hasMessageContaining("login");
            assertThat(failure.code()).hasValue(AUTHENTICATION_FAILED);
            Waiting.until("the pool is not ready", () -> !client.cluster.isReady());
            create("gone");
            assertThat(client.read(readAll("few"))).hasSize(3);
            assertThat(client.cluster.isReady()).isTrue();
        }
    }

    @Test
    void readinessFollowsTheAccountWithNoCalls() {
        create("idle");
        try (PoolClient client = new PoolClient(uri("idle:secret", "heartbeatFrequencyMS=500"))) {
            client.read(readAll("few"));

            drop("idle");
            Waiting.until("the pool is not ready", () -> !client.cluster.isReady());

            create("idle");
            Waiting.until("the pool is ready", client.cluster::isReady);
        }
    }

    @Test
    void aMissingPrivilegeCostsNoConnectionWhateverTheQuerySays() {
        server.admin("{createUser: 'powerless', pwd: 'secret', roles: []}");
        try (PoolClient client = new PoolClient(uri("powerless:secret", "maxPoolSize=1"))) {
            client.user();
            long logins = server.counter("metrics", "commands", "saslStart", "total");

            for (int i = 0; i < 20; i++) {
                assertThat(client.errorOf(read("few", "{a: 'Command aggregate requires authentication'}", 1)))
                        .isInstanceOf(ServerError.class);
            }

            assertThat(server.counter("metrics", "commands", "saslStart", "total"))
                    .isEqualTo(logins);
            assertThat(client.cluster.isReady()).isTrue();
        }
    }

    @Test
    void aPasswordMayChangeInTheStringBeforeItDoesInMongoDb() {
        create("early");
        try (PoolClient client = new PoolClient(uri("early:secret", ""))) {
            client.cluster.replaceUri(uri("early:next", ""));
            client.cluster.renewSecrets();
            server.failNext(1, "aggregate", "closeConnection: true");
            assertThat(client.read(readAll("few"))).hasSize(3);

            server.admin("{updateUser: 'early', pwd: 'next'}");

            server.failNext(1, "aggregate", "closeConnection: true");
            assertThat(client.read(readAll("few"))).hasSize(3);
        }
    }

    @Test
    void noCallFailsAsAnotherAccountTakesOver() throws InterruptedException {
        create("blue");
        create("green");
        try (PoolClient client = new PoolClient(uri("blue:secret", "retryReads=false"))) {
            assertThat(Load.failuresAcross("another account takes over", client, () -> {
                        client.cluster.replaceUri(uri("green:secret", "appName=other"));
                        client.cluster.renewSecrets();
                        Waiting.until(
                                "calls use the new account", () -> client.user().equals("green"));
                        drop("blue");
                    }))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "mongodb://kept:hunter2",
                "mongodb://kept:1234",
                "mongodb://kept:hunter2@127.0.0.1:1/",
                "mongodb://HERE/",
                "mongodb://kept:hunter2@HERE/?authSo"
            })
    void aStringThatIsCutShortOrLeadsElsewhereIsNotTaken(String text) {
        try (PoolClient client = new PoolClient(uri("kept:secret", ""))) {
            assertThatThrownBy(() -> client.cluster.replaceUri(text.replace("HERE", mongo.address())))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageNotContainingAny("hunter2", "1234");
        }
    }
}

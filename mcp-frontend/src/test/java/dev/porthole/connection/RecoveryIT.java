package dev.porthole.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of the packaged launcher while MongoDB, its secrets and its address change. */
class RecoveryIT {
    private static final String POLICY = """
            {"version": 1, "databases": {"shop": {"collections": {"orders": {"allowedFields": ["_id"]}}}}}""";

    @AutoClose
    private static LocalMongo mongo;

    @TempDir
    Path folder;

    @BeforeAll
    static void startServer() {
        mongo = LocalMongo.startSecured();
        mongo.client().getDatabase("shop").getCollection("orders").insertOne(new Document());
    }

    private static void admin(String command) {
        mongo.client().getDatabase("admin").runCommand(Document.parse(command));
    }

    private static void create(String user) {
        admin("{createUser: '" + user + "', pwd: 'hunter2', roles: ['readAnyDatabase']}");
    }

    private static void failNext(int times, String command, String how) {
        admin(
                "{configureFailPoint: 'failCommand', mode: {times: %d}, data: {failCommands: ['%s'], appName: 'porthole', %s}}"
                        .formatted(times, command, how));
    }

    private static String uri(String login) {
        return "mongodb://" + login + "@" + mongo.address() + "/";
    }

    private static Launcher launcher(String uri) {
        return Launcher.of(uri, "shop").policy(POLICY);
    }

    private static Reply count(Porthole porthole) {
        return porthole.call("count", "{database: 'shop', collection: 'orders'}");
    }

    private static void awaitLog(Porthole porthole, String words) {
        Waiting.until("the log says: " + words, () -> porthole.log().contains(words));
    }

    /** In one step, so that no look at the file finds it empty. */
    private void replace(Path file, String text) throws IOException {
        Files.move(Files.writeString(folder.resolve("draft"), text), file, StandardCopyOption.ATOMIC_MOVE);
    }

    @Test
    void anAccountThatIsMadeAnewIsLoggedAndFailsNoCall() {
        create("anew");
        try (Porthole porthole = launcher(uri("anew:hunter2")).stdio()) {
            assertThat(count(porthole).isError()).isFalse();

            admin("{dropUser: 'anew'}");
            create("anew");

            assertThat(count(porthole).isError()).isFalse();
            awaitLog(porthole, "logged Porthole out");
        }
    }

    @Test
    void theUriFileIsReadAgainAndABrokenOneIsLoggedOnceWithoutItsSecret() throws IOException {
        create("rotated");
        Path file = Files.writeString(folder.resolve("uri"), uri("rotated:hunter2"));
        try (Porthole porthole =
                launcher("").set("MONGODB_URI_FILE", file.toString()).stdio()) {
            assertThat(count(porthole).isError()).isFalse();

            replace(file, "mongodb://rotated:hunter3");
            awaitLog(porthole, "was not reloaded");
            assertThat(count(porthole).isError()).isFalse();

            replace(file, uri("rotated:hunter3") + "?maxPoolSize=5\n");
            awaitLog(porthole, "does not accept the new secrets");
            failNext(1, "aggregate", "closeConnection: true");
            assertThat(count(porthole).isError()).isFalse();

            admin("{updateUser: 'rotated', pwd: 'hunter3'}");
            failNext(1, "aggregate", "closeConnection: true");
            assertThat(count(porthole).isError()).isFalse();
            awaitLog(porthole, "has accepted the new secrets");

            assertThat(porthole.log())
                    .containsOnlyOnce("was not reloaded")
                    .containsOnlyOnce("does not accept")
                    .containsOnlyOnce("need a restart")
                    .doesNotContain("hunter");
        }
    }

    @Test
    void errorsThatAreNotTheQuerysAreLoggedOnce() {
        create("troubled");
        try (Porthole porthole = launcher(uri("troubled:hunter2")).stdio()) {
            for (int code : new int[] {11601, 16500, 8000}) {
                failNext(2, "aggregate", "errorCode: " + code);
                assertThat(count(porthole).isError()).isTrue();
                assertThat(count(porthole).isError()).isTrue();

                awaitLog(porthole, "error " + code);
                assertThat(porthole.log()).containsOnlyOnce("error " + code);
            }
        }
    }

    @Test
    void aRefusedKillIsLogged() {
        create("unkillable");
        try (Porthole porthole = launcher(uri("unkillable:hunter2"))
                .set("MONGODB_QUERY_TIMEOUT_MS", "1000")
                .stdio()) {
            Waiting.until("a call is answered", () -> !count(porthole).isError());
            admin("{configureFailPoint: 'failCommand', mode: {times: 2}, data: {appName: 'porthole', errorCode: 13,"
                    + " failCommands: ['aggregate', 'killSessions'], blockConnection: true, blockTimeMS: 2000}}");

            count(porthole);

            awaitLog(porthole, "refused killSessions: MongoDB error 13");
        }
    }

    /** The JVM is set to remember for ever, so that the test need not time anything. */
    @Test
    void aNameThatWasUnknownAndThenWrongIsLookedUpAgain() throws IOException {
        create("moved");
        Path hosts = Files.writeString(folder.resolve("hosts"), "");
        Path forEver = Files.writeString(
                folder.resolve("security"), "networkaddress.cache.ttl=-1\nnetworkaddress.cache.negative.ttl=-1\n");
        try (Porthole porthole = launcher(uri("moved:hunter2").replace(Loopback.HOST, "mongo.test"))
                .set("JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts + " -Djava.security.properties=" + forEver)
                .stdio()) {
            awaitLog(porthole, "DNS lookup failed");

            replace(hosts, "127.0.0.2 mongo.test\n");
            awaitLog(porthole, "TCP connection failed");

            replace(hosts, Loopback.HOST + " mongo.test\n");
            Waiting.until("a call is answered", () -> !count(porthole).isError());
        }
    }
}

package dev.porthole.gateway;

import static dev.porthole.gateway.Requests.find;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.caller.NewToken;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Edits to the token file of a running server. */
class RevocationIT {
    private static final NewToken ANN = Tenants.token("ann", 1);
    private static final NewToken BOB = Tenants.token("bob", 2);
    private static final String BOTH = Tenants.tokenFile(ANN, BOB);

    private static ConfigMap tokens;
    private static Porthole porthole;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        tokens = new ConfigMap(folder, "tokens.json", ANN.file());
        porthole = launcher(tokens.path()).http();
    }

    @AfterAll
    static void stop() {
        porthole.close();
    }

    @BeforeEach
    void admitBoth() {
        tokens.update(BOTH);
        Waiting.until("both tokens work", () -> status(ANN) == 200 && status(BOB) == 200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"<ann>,", "<ann>,\n// <bob>\n", "<ann>, {\"name\": \"a mistake\"}"})
    void aRemovedEntryIsRevokedAndTheOtherNeverFails(String entries) {
        tokens.update(file(entries));

        Waiting.until("the token is revoked", () -> {
            assertThat(status(ANN)).isEqualTo(200);
            return status(BOB) == 401;
        });
        assertThat(status(ANN)).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"version\": 1, \"tokens\": []}", "{\"version\": 1, \"tokens\": [,]}"})
    void aFileThatListsNobodyRevokesAll(String content) {
        tokens.update(content);

        Waiting.until("both are revoked", () -> status(ANN) == 401 && status(BOB) == 401);
    }

    @Test
    void aDeletedFileRevokesAllUntilItIsBack() throws IOException {
        int logged = porthole.log().length();
        Files.delete(tokens.path().toRealPath());

        awaitLog(logged, "nothing from it is in force");
        assertThat(status(ANN)).isEqualTo(401);

        tokens.update(BOTH);
        Waiting.until("the token is back", () -> status(ANN) == 200);
    }

    @Test
    void aFileThatIsBrieflyMissingOrHalfWrittenFailsNoCall() throws IOException {
        Path file = tokens.path().toRealPath();
        int logged = porthole.log().length();

        Files.delete(file);
        awaitLog(logged, "cannot read it");
        assertThat(status(BOB)).isEqualTo(200);

        Files.writeString(file, BOTH.substring(0, BOTH.length() / 2));
        awaitLog(logged, "not JSON");
        assertThat(status(BOB)).isEqualTo(200);

        Files.writeString(file, BOTH);
        awaitLog(logged, "Reloaded the tokens file");
        assertThat(status(BOB)).isEqualTo(200);
    }

    @Test
    void aFaultyEntryStopsTheStart(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("tokens.json"), file("<ann>, {}"));

        Launcher.Finished finished = launcher(file).set("MCP_TRANSPORT", "http").run();

        assertThat(finished.status()).isNotZero();
        assertThat(finished.stderr()).contains("MCP_AUTH_TOKENS_PATH: tokens[1].name");
    }

    private static Launcher launcher(Path file) {
        return Tenants.launcher().set("MCP_AUTH_TOKENS_PATH", file.toString());
    }

    private static String file(String entries) {
        return "{\"version\": 1, \"tokens\": ["
                + entries.replace("<ann>", ANN.entry()).replace("<bob>", BOB.entry()) + "]}";
    }

    private static void awaitLog(int from, String words) {
        Waiting.until("the log says " + words, () -> porthole.log().indexOf(words, from) >= 0);
    }

    private static int status(NewToken token) {
        return find(porthole, token.secret()).statusCode();
    }
}

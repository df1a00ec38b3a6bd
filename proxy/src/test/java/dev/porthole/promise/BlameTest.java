package dev.porthole.promise;

import static dev.porthole.command.Tool.AGGREGATE;
import static dev.porthole.promise.Scene.open;
import static org.assertj.core.api.Assertions.assertThat;

import org.bson.Document;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An error that is not the query's fault has words of its own, and is no reason to send anything again. */
class BlameTest extends SceneTestBase {
    /** It can throw, so an error of its own would have it sent again in a fixed order. */
    private static final String HAZARDOUS = "pipeline: [{$group: {_id: {$toInt: '$k'}}}]";

    @Override
    Server server() {
        return Server.withAccounts();
    }

    @ParameterizedTest
    @CsvSource({
        "aggregate, 11601, UNAVAILABLE, killed",
        "aggregate, 237, UNAVAILABLE, killed",
        "aggregate, 16500, BUSY, rate of requests",
        "aggregate, 8000, UNAVAILABLE, may not read",
        "aggregate, 13, UNAVAILABLE, may not read",
        "aggregate, 411, UNAVAILABLE, query settings",
        "aggregate, 24, UNAVAILABLE, not at fault",
        "aggregate, 14031, UNAVAILABLE, not at fault",
        "listIndexes, 11601, UNAVAILABLE, killed",
        "listIndexes, 16500, BUSY, rate of requests"
    })
    void itIsSentOnceAndNamed(String command, int code, String kind, String words) {
        scene.expose("c", open("k"), "{k: 1}");
        long before = failPoint("'alwaysOn', data: {appName: 'porthole', errorCode: %d, failCommands: ['%s']}"
                .formatted(code, command));
        Reply reply;
        long sent;
        try {
            reply = scene.call(AGGREGATE, "c", HAZARDOUS);
        } finally {
            sent = failPoint("'off'") - before;
        }

        assertThat(sent).isOne();
        assertThat(reply.status()).isEqualTo(kind);
        assertThat(reply.text()).contains(words).doesNotContain("types");
    }

    /** How often it has fired so far. */
    private long failPoint(String mode) {
        return server().client()
                .getDatabase("admin")
                .runCommand(Document.parse("{configureFailPoint: 'failCommand', mode: " + mode + "}"))
                .get("count", Number.class)
                .longValue();
    }
}

package dev.porthole.flood;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each abuse at a third of its size, against under a third of the chart's heap. */
class FloodIT {
    private static Target target;

    @BeforeAll
    static void start() throws IOException {
        target = new Target("-Xmx64m", 6000);
    }

    @AfterAll
    static void stop() {
        target.close();
    }

    @ParameterizedTest
    @EnumSource
    void goodCallersAreAnsweredAndAllMemoryComesBack(Abuse abuse) {
        int connections = (abuse.connections + 2) / 3;
        try (Flood flood = abuse.start(target, connections)) {
            Waiting.until("all is sent", () -> flood.sent.get() >= (long) connections * abuse.rounds);

            assertThat(target.askToCount(target.token("kept " + abuse))).contains(Target.COUNTED);
            assertThat(target.askAnewToCount(target.token("new " + abuse))).contains(Target.COUNTED);
            assertThat(target.probe("/livez")).isEqualTo("ok\n");
        }

        Waiting.until("the memory is back", () -> target.metric("porthole_peer_memory_bytes") < 64 * 1024);
        assertThat(target.porthole.log()).doesNotContain("\"level\":\"error\"");
    }
}

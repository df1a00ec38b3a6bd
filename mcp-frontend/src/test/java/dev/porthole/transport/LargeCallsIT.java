package dev.porthole.transport;

import static dev.porthole.transport.Depot.call;
import static dev.porthole.transport.Depot.count;
import static dev.porthole.transport.Depot.request;
import static dev.porthole.transport.RawHttp.post;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.transport.RawHttp.Response;
import java.io.IOException;
import java.io.Writer;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** On this heap, one large call fits at a time, and a dozen would end the process. */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LargeCallsIT {
    private static final int LARGE = 6000;
    private static final int TOO_LARGE = 20_000;

    private final Launcher launcher = Depot.launcher().set("JAVA_OPTS", "-Xmx64m");

    @Test
    void overHttpASecondLargeCallIsToldToRetryAndOrdinaryOnesGoOn() throws IOException {
        Depot.hold();
        try (Porthole porthole = launcher.http();
                RawHttp first = new RawHttp(porthole)) {
            first.post(counting(1, "held", LARGE));
            Depot.awaitRunning("held", 1);

            Response second = post(porthole, counting(2, "parts", LARGE));
            assertThat(second.status()).isEqualTo(429);
            assertThat(second.body()).contains("\"id\":2", "Retry");
            assertThat(post(porthole, count(3, "parts")).text()).isEqualTo("{\"count\":120}");
            assertThat(post(porthole, counting(4, "parts", TOO_LARGE)).status()).isEqualTo(413);

            Depot.release();
            assertThat(first.response().text()).isEqualTo("{\"count\":20}");
            assertThat(post(porthole, counting(5, "parts", LARGE)).text()).isEqualTo("{\"count\":120}");
        }
    }

    @Test
    void onStdioLargeCallsWaitTheirTurn() throws IOException {
        try (Porthole porthole = launcher.stdio()) {
            try (Writer stdin = porthole.process().outputWriter(UTF_8)) {
                for (int id = 0; id <= 20; id++) {
                    stdin.write(counting(id, "parts", id == 0 ? TOO_LARGE : LARGE) + "\n");
                }
            }

            List<String> replies = porthole.process().inputReader(UTF_8).lines().toList();

            assertThat(replies).as(porthole::log).hasSize(21);
            assertThat(replies.get(0)).contains("\"id\":0", "too many parts");
            assertThat(replies.subList(1, 21))
                    .extracting(line ->
                            Reply.parse(line).at("/result/content/0/text").asString())
                    .containsOnly("{\"count\":120}");
        }
    }

    private static String counting(int id, String collection, int conditions) {
        String all = String.join(",", Collections.nCopies(conditions, "{'code':{'$ne':-1}}"));
        return request(id, "tools/call", call("count", collection, ",'filter':{'$and':[" + all + "]}"));
    }
}

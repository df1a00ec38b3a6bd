package dev.porthole.demo.bench.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TrafficTest {
    private static final Call CALL = new Call("question", reply -> {
        if (!reply.equals("right")) {
            throw new IllegalStateException("wrong rows");
        }
    });

    @Test
    void everyCallIsCounted() {
        Scripted first = new Scripted(Integer.MAX_VALUE);
        Scripted second = new Scripted(Integer.MAX_VALUE);

        Traffic traffic = Traffic.run(List.of(first, second), List.of(CALL), Duration.ofMillis(20));

        assertThat(traffic.calls()).isPositive().isEqualTo(first.calls + second.calls);
    }

    @Test
    void oneWrongReplyAfterManyRightOnesFailsTheRun() {
        assertThatThrownBy(() -> Traffic.run(List.of(new Scripted(50_000)), List.of(CALL), Duration.ofHours(1)))
                .hasMessageContaining("wrong rows")
                .hasMessageContaining("reply: wrong");
    }

    @Test
    void aResultIsReadFromJsonOrFromAnEventStream() {
        String message = "{\"id\":\"\",\"result\":{\"n\":1}}";

        assertThat(Rpc.result(message).path("n").asInt()).isOne();
        assertThat(Rpc.result("event: message\ndata: " + message + "\n\n")
                        .path("n")
                        .asInt())
                .isOne();
    }

    @Test
    void anotherCallsResultIsRefused() {
        assertThatThrownBy(() -> Rpc.result("{\"id\":\"call-7\",\"result\":{}}"))
                .hasMessageContaining("not this call's");
    }

    private static final class Scripted implements Connection {
        private final int rightReplies;
        private long calls;

        Scripted(int rightReplies) {
            this.rightReplies = rightReplies;
        }

        @Override
        public CompletableFuture<String> send(String request) {
            return CompletableFuture.completedFuture(calls++ < rightReplies ? "right" : "wrong");
        }

        @Override
        public void close() {}
    }
}

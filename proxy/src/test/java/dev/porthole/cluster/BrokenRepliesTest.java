package dev.porthole.cluster;

import static dev.porthole.cluster.PoolClient.AMPLE;
import static dev.porthole.plan.PoolCommands.readAll;
import static dev.porthole.wire.Messages.withInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.porthole.command.CallFailure.Kind;
import dev.porthole.demo.process.Waiting;
import dev.porthole.wire.Frame;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BrokenRepliesTest {
    private MockMongo mongo;
    private PoolClient client;

    @BeforeEach
    void connect() throws IOException {
        mongo = new MockMongo("maxWireVersion: 21");
        client = new PoolClient("mongodb://" + mongo.address() + "/?retryReads=false");
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
        mongo.close();
    }

    @Test
    void aReplyThatComesByteByByteIsReassembled() {
        mongo.answer = (reply, socket) -> {
            for (byte single : reply) {
                socket.getOutputStream().write(single);
            }
        };

        assertThat(client.read(readAll("few"))).containsExactly(MockMongo.ROW);
    }

    @Test
    void aReplyThatIsCutShortFailsCleanly() {
        mongo.answer = (reply, socket) -> {
            socket.getOutputStream().write(reply, 0, reply.length - 9);
            socket.shutdownOutput();
        };

        assertFailsClosesAndRecovers(Kind.UNAVAILABLE);
    }

    @ParameterizedTest
    @MethodSource
    void aMalformedReplyFailsCleanly(UnaryOperator<byte[]> damage) {
        mongo.answer = (reply, socket) -> socket.getOutputStream().write(damage.apply(reply));

        assertFailsClosesAndRecovers(Kind.INTERNAL);
    }

    static Stream<Named<UnaryOperator<byte[]>>> aMalformedReplyFailsCleanly() {
        return Stream.of(
                named("oversized", reply -> withInt(reply, 0, 48_000_001)),
                named("of negative length", reply -> withInt(reply, 0, -1)),
                named("for another request", reply -> withInt(reply, 8, 999)),
                named("with another opcode", reply -> withInt(reply, 12, 1)),
                named("with more to come", reply -> withInt(reply, 16, 2)),
                named("with a wrong document length", reply -> withInt(reply, Frame.BODY_OFFSET, 20)),
                named("with an unknown type", reply -> withInt(reply, Frame.BODY_OFFSET + 4, 0x61616161)),
                named("with bytes after it", reply -> Arrays.copyOf(reply, reply.length + 1)));
    }

    @Test
    void aServerOlderThanFiveIsNeverQueried() throws IOException {
        try (MockMongo old = new MockMongo("maxWireVersion: 9");
                PoolClient refused = new PoolClient("mongodb://" + old.address())) {
            assertThat(refused.failureOf(readAll("few"), AMPLE)).hasMessageContaining("version is not supported");
            assertThat(old.reads).hasValue(0);
        }
    }

    private void assertFailsClosesAndRecovers(Kind kind) {
        assertThat(client.failureOf(readAll("few"), AMPLE).kind()).isEqualTo(kind);
        Waiting.until("the connection is closed", () -> mongo.hangUps.get() == 1);

        mongo.answer = MockMongo.PROPERLY;
        assertThat(client.read(readAll("few"))).containsExactly(MockMongo.ROW);
    }
}

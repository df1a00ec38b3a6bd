package dev.porthole.gate;

import static dev.porthole.wire.Messages.withInt;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.wire.Frame;
import dev.porthole.wire.FrameGate;
import dev.porthole.wire.Messages;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FrameGateTest {
    private final LongAdder refusals = new LongAdder();
    private final EmbeddedChannel connection = new EmbeddedChannel(new FrameGate(refusals));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{hello: 1, $db: 'admin'}",
                "{getMore: {$numberLong: '5'}, collection: 'orders', $db: 'shop'}",
                "{killCursors: 'orders', cursors: [{$numberLong: '5'}], $db: 'shop'}",
                "{killSessions: [{id: 1}], $db: 'admin'}"
            })
    void housekeepingPassesUnchanged(String command) {
        connection.writeOutbound(new Frame(frameOf(command), Bounds.HOUSEKEEPING));

        assertThat(ByteBufUtil.getBytes(connection.<ByteBuf>readOutbound())).isEqualTo(frameOf(command));
        assertThat(refusals.sum()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{find: 'orders', $db: 'shop'}",
                "{insert: 'orders', documents: [{}], $db: 'shop'}",
                "{$db: 'admin', hello: 1}",
                "{hello: 1}",
                "{hello: 1, speculativeAuthenticate: {}, $db: 'admin'}",
                "{getMore: 'orders', collection: 'orders', $db: 'shop'}",
                "{getMore: {$numberLong: '5'}, collection: {}, $db: 'shop'}",
                "{killSessions: [], $db: 'admin'}",
                "{killAllSessions: [], $db: 'admin'}"
            })
    void anythingElseUnderHousekeepingBoundsNeverReachesTheSocket(String command) {
        assertRefused(new Frame(frameOf(command), Bounds.HOUSEKEEPING));
    }

    @ParameterizedTest
    @MethodSource
    void aMalformedFrameNeverReachesTheSocket(byte[] frame) {
        assertRefused(new Frame(frame, Bounds.HOUSEKEEPING));
    }

    static Stream<byte[]> aMalformedFrameNeverReachesTheSocket() {
        byte[] hello = frameOf("{hello: 1, $db: 'admin'}");
        byte[] sequence = hello.clone();
        sequence[Frame.BODY_OFFSET - 1] = 1;
        byte[] longer = Arrays.copyOf(hello, hello.length + 9);
        return Stream.of(
                new byte[3],
                withInt(hello, 0, hello.length - 1),
                withInt(hello, 8, 1),
                withInt(hello, 12, 2004),
                withInt(hello, 12, 2012),
                withInt(hello, 16, 1),
                withInt(hello, 16, 2),
                withInt(hello, 16, 1 << 16),
                sequence,
                longer,
                withInt(longer, 0, longer.length),
                withInt(hello, hello.length - 11, 1000),
                renamed("{hello: 1, $db: 'admin', $dc: 'other'}", "$dc", "$db"),
                renamed("{hello: 1, client: {one: 1, two: 2}, $db: 'admin'}", "two", "one"));
    }

    @Test
    void boundsForReadingAllowNoHousekeeping() {
        assertRefused(new Frame(frameOf("{hello: 1, $db: 'admin'}"), new Bounds.Metadata("admin", 1000)));
    }

    @Test
    void bareBytesAreRefusedAndReleased() {
        ByteBuf bytes = Unpooled.wrappedBuffer(frameOf("{hello: 1, $db: 'admin'}"));

        assertRefused(bytes);

        assertThat(bytes.refCnt()).isZero();
    }

    private void assertRefused(Object message) {
        assertThatThrownBy(() -> connection.writeOutbound(message)).isInstanceOf(GateRefusal.class);
        assertThat(connection.outboundMessages()).isEmpty();
        assertThat(refusals.sum()).isOne();
    }

    private static byte[] renamed(String command, String from, String to) {
        return new String(frameOf(command), ISO_8859_1).replace(from, to).getBytes(ISO_8859_1);
    }

    private static byte[] frameOf(String command) {
        return Messages.message(0, BsonDocument.parse(command));
    }
}

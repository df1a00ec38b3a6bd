package dev.porthole.listener;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.LineBasedFrameDecoder;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeapInputTest {
    @Test
    void unfinishedInputHoldsNoReadBuffer() {
        EmbeddedChannel channel = new EmbeddedChannel(HeapInput.of(new LineBasedFrameDecoder(100)));

        for (String part : List.of("one ", "line", "\n")) {
            ByteBuf read = Unpooled.directBuffer().writeBytes(part.getBytes(UTF_8));
            channel.writeInbound(read);
            assertThat(read.refCnt()).isZero();
        }

        ByteBuf line = channel.readInbound();
        assertThat(line.isDirect()).isFalse();
        assertThat(line.toString(UTF_8)).isEqualTo("one line");
    }
}

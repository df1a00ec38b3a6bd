package dev.porthole.wire;

import static dev.porthole.ejson.BsonCursor.int32;

import dev.porthole.gate.Bounds;
import dev.porthole.gate.GateRefusal;
import dev.porthole.gate.HousekeepingRules;
import dev.porthole.gate.ReadRules;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The last handler before compression, TLS and the socket. It inspects every write, and repairs none. */
public final class FrameGate extends ChannelOutboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(FrameGate.class);

    private final LongAdder refusals;

    public FrameGate(LongAdder refusals) {
        this.refusals = refusals;
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (!(message instanceof Frame frame)) {
            ReferenceCountUtil.release(message);
            refuse(new GateRefusal("a write that is not a frame"), promise);
            return;
        }
        try {
            verify(frame.bytes(), frame.bounds());
        } catch (GateRefusal refusal) {
            refuse(refusal, promise);
            return;
        } catch (RuntimeException | StackOverflowError unreadable) {
            refuse(new GateRefusal("a frame that cannot be read"), promise);
            return;
        }
        context.write(Unpooled.wrappedBuffer(frame.bytes()), promise);
    }

    private void refuse(GateRefusal refusal, ChannelPromise promise) {
        refusals.increment();
        LOG.error("The frame gate stopped a command, which means a bug in Porthole: {}", refusal.getMessage());
        promise.setFailure(refusal);
    }

    private static void verify(byte[] frame, Bounds bounds) {
        require(frame.length >= Frame.BODY_OFFSET + 5 && int32(frame, 0) == frame.length, "a wrong message length");
        require(int32(frame, 8) == 0, "a message that poses as a reply");
        require(int32(frame, 12) == Frame.OP_MSG, "an opcode other than OP_MSG");
        require(int32(frame, Frame.HEADER_SIZE) == 0, "a message flag");
        require(frame[Frame.BODY_OFFSET - 1] == 0, "a section that is not the body");
        require(int32(frame, Frame.BODY_OFFSET) == frame.length - Frame.BODY_OFFSET, "bytes beside the body");
        if (bounds instanceof Bounds.Housekeeping) {
            HousekeepingRules.verify(frame, Frame.BODY_OFFSET);
        } else {
            ReadRules.verify(frame, Frame.BODY_OFFSET, bounds);
        }
    }

    private static void require(boolean allowed, String otherwise) {
        if (!allowed) {
            throw new GateRefusal(otherwise);
        }
    }
}

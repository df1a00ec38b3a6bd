package dev.porthole.listener;

import dev.porthole.memory.Holding;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.DecoderResult;
import io.netty.handler.codec.http.HttpConstants;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Netty's decoder, made to decode only what is wanted, and to report what it holds. Input stays bytes until its
 * {@linkplain Turns turn}, in which at most one request ends.
 */
public final class RequestDecoder extends HttpRequestDecoder {
    /** A JWT that lists many groups outgrows Netty's default. */
    private static final int MAX_HEADER_BYTES = 32 * 1024;

    /** Netty bounds a head's bytes alone. Each line costs objects, and folded ones take quadratic time. */
    private static final int MAX_LINES = 200;

    private static final int LINE_BYTES = 160;

    /** Lines are counted after each step, which ends with the first line past this many bytes. */
    private static final int STEP_BYTES = 1024;

    /** Reading goes on during a call, which is how it is seen that a client has left, but only so far. */
    private static final int MAX_READ_AHEAD = 16 * 1024;

    private final Holding holding;
    private final Turns turns = Turns.ofThisLoop();
    private @Nullable ChannelHandlerContext context;
    private boolean wanted = true;
    private Turns.@Nullable Turn awaited;
    private boolean hasTurn;
    private boolean failed;
    private boolean answersHead;
    private int lines;
    private long headBytes;

    /** Netty keeps a buffer that fits the longest line so far. */
    private int lineBuffer;

    private RequestDecoder(Holding holding) {
        super(new HttpDecoderConfig().setMaxHeaderSize(MAX_HEADER_BYTES).setMaxChunkSize(Integer.MAX_VALUE));
        this.holding = holding;
    }

    /** Adds a decoder, and the encoder of its responses. Call it on the event loop. */
    public static RequestDecoder addTo(ChannelPipeline pipeline, Holding holding) {
        RequestDecoder decoder = HeapInput.of(new RequestDecoder(holding));
        pipeline.addLast(decoder, new HttpResponseEncoder() {
            @Override
            protected boolean isContentAlwaysEmpty(HttpResponse response) {
                return decoder.answersHead || super.isContentAlwaysEmpty(response);
            }
        });
        decoder.context = pipeline.context(decoder);
        return decoder;
    }

    /** Forgets the request that was answered. The next one waits for {@link #want}. */
    public void endRequest() {
        headBytes = 0;
        answersHead = false;
        wanted = false;
        hasTurn = false;
    }

    public void want(boolean input) {
        boolean woken = input && !wanted;
        wanted = input;
        if (woken && !hasTurn) {
            awaitTurn();
            settle();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext own) {
        // Netty's own version would read on for as long as a decoder gives nothing.
        if (hasWork() && turns.hasTimeLeft()) {
            turns.run(this::takeTurn);
        } else {
            awaitTurn();
            settle();
        }
    }

    private boolean hasWork() {
        return wanted && !failed && awaited == null && actualReadableBytes() > 0;
    }

    private void awaitTurn() {
        if (hasWork()) {
            awaited =
                    turns.later(this::takeTurn, actualReadableBytes(), context().executor());
        }
    }

    private void takeTurn() {
        awaited = null;
        hasTurn = true;
        try {
            channelRead(context(), Unpooled.EMPTY_BUFFER);
        } catch (Exception e) {
            context().fireExceptionCaught(e);
        }
        hasTurn = false;
        discardSomeReadBytes();
        settle();
    }

    @Override
    protected void decode(ChannelHandlerContext own, ByteBuf in, List<Object> out) throws Exception {
        if (!hasTurn || !wanted || failed) {
            return;
        }
        int start = in.readerIndex();
        int end = in.writerIndex();
        int lineEnd = in.indexOf(Math.min(start + STEP_BYTES, end), end, HttpConstants.LF);
        try {
            super.decode(own, in.writerIndex(lineEnd < 0 ? end : lineEnd + 1), out);
        } finally {
            in.writerIndex(end);
        }
        Object first = out.isEmpty() ? null : out.get(0);
        int content = first instanceof HttpContent part ? part.content().readableBytes() : 0;
        count(in, start, in.readerIndex() - content);
        if (lines > MAX_LINES) {
            failed = true;
            out.forEach(ReferenceCountUtil::release);
            out.clear();
            out.add(tooManyLines());
        } else if (first != null) {
            lines = 0;
            answersHead |= first instanceof HttpRequest head && head.method().equals(HttpMethod.HEAD);
        }
    }

    private void count(ByteBuf in, int from, int to) {
        int before = lines;
        for (int at = in.indexOf(from, to, HttpConstants.LF); at >= 0; at = in.indexOf(at + 1, to, HttpConstants.LF)) {
            lines++;
        }
        // Beside its header, a token is held once more while it is verified.
        headBytes = Math.min(
                headBytes + 2L * (to - from) + (long) LINE_BYTES * (lines - before),
                4 * MAX_HEADER_BYTES + 2 * MAX_LINES * LINE_BYTES);
        lineBuffer = Math.max(lineBuffer, Math.min(2 * (to - from), MAX_HEADER_BYTES));
    }

    private HttpMessage tooManyLines() {
        HttpMessage invalid = createInvalidMessage();
        invalid.setDecoderResult(DecoderResult.failure(new TooLongHttpHeaderException()));
        return invalid;
    }

    /** A request that ends with its connection needs no answer. */
    @Override
    protected void decodeLast(ChannelHandlerContext own, ByteBuf in, List<Object> out) {}

    @Override
    protected void handlerRemoved0(ChannelHandlerContext own) throws Exception {
        if (awaited != null) {
            turns.cancel(awaited);
        }
        failed = true;
        super.handlerRemoved0(own);
    }

    private ChannelHandlerContext context() {
        return Objects.requireNonNull(context);
    }

    private void settle() {
        boolean isPaused = !wanted || failed;
        boolean reads = (!isPaused && awaited == null) || actualReadableBytes() < MAX_READ_AHEAD;
        context().channel().config().setAutoRead(reads);
        long inKernel = isPaused && !reads ? Listeners.SOCKET_BUFFER : 0;
        holding.set(Holding.Part.INPUT, internalBuffer().capacity() + lineBuffer + headBytes + inKernel);
    }
}

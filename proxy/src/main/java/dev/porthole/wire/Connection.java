package dev.porthole.wire;

import dev.porthole.gate.Bounds;
import dev.porthole.gate.GateRefusal;
import dev.porthole.wire.WireFailure.Step;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** One socket to MongoDB, with one command on it at a time. Its state is confined to its event loop. */
public final class Connection extends ChannelInboundHandlerAdapter {
    /** Hears the outcome of one command, once, on the connection's event loop. */
    public interface Listener {
        void onReply(Reply reply);

        /** A {@link WireFailure} has closed the connection. A {@link GateRefusal} has left it usable. */
        void onFailure(RuntimeException failure);
    }

    private final Channel channel;
    private final Duration timeout;
    private final ChannelFutureListener writeListener = written -> {
        if (!written.isSuccess()) {
            onWriteFailure(written.cause());
        }
    };
    private int lastRequestId;
    private @Nullable Listener listener;
    private @Nullable ReplyReader reader;
    private @Nullable WireFailure fault;
    private BsonDocument greeting = new BsonDocument();
    private long greetingNanos;

    Connection(Channel channel, Duration timeout) {
        this.channel = channel;
        this.timeout = timeout;
    }

    public EventLoop loop() {
        return channel.eventLoop();
    }

    /** The server's answer to the handshake. */
    public BsonDocument greeting() {
        return greeting;
    }

    /** How long that answer took. */
    public long greetingNanos() {
        return greetingNanos;
    }

    void greeted(BsonDocument answer, long nanos) {
        greeting = answer;
        greetingNanos = nanos;
    }

    /** Sends a command, from any thread. At most {@code capacity} bytes of a batch's documents are kept. */
    public void send(Request request, Bounds bounds, long capacity, Listener outcome) {
        if (!loop().inEventLoop()) {
            loop().execute(() -> send(request, bounds, capacity, outcome));
            return;
        }
        if (fault != null) {
            outcome.onFailure(fault);
            return;
        }
        listener = outcome;
        reader = new ReplyReader(++lastRequestId, capacity);
        channel.writeAndFlush(request.toFrame(lastRequestId, bounds)).addListener(writeListener);
    }

    /** Sends a housekeeping command, and closes the connection if the answer takes too long. */
    public CompletableFuture<BsonDocument> ask(Request request) {
        CompletableFuture<BsonDocument> answer = new CompletableFuture<>();
        Future<?> timer =
                loop().schedule(() -> fail(WireFailure.timeout(Step.NETWORK)), timeout.toNanos(), TimeUnit.NANOSECONDS);
        send(request, Bounds.HOUSEKEEPING, 0, new Listener() {
            @Override
            public void onReply(Reply reply) {
                timer.cancel(false);
                answer.completeAsync(reply::toDocument, Runnable::run);
            }

            @Override
            public void onFailure(RuntimeException failure) {
                timer.cancel(false);
                answer.completeExceptionally(failure);
            }
        });
        return answer;
    }

    public boolean isOpen() {
        return channel.isActive();
    }

    public void whenClosed(Runnable action) {
        channel.closeFuture().addListener(closed -> action.run());
    }

    public void close() {
        if (!loop().isShuttingDown()) {
            channel.close();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf in = (ByteBuf) message;
        Reply reply;
        try {
            if (reader == null) {
                throw new WireFailure(Step.PROTOCOL, "a message that answers nothing");
            }
            reply = reader.read(in);
        } catch (RuntimeException malformed) {
            fail(WireFailure.of(Step.PROTOCOL, malformed));
            return;
        } finally {
            in.release();
        }
        if (reply != null) {
            Listener waiting = endExchange();
            if (waiting != null) {
                waiting.onReply(reply);
            }
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        fail(new WireFailure(Step.NETWORK, "the connection was closed"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        // Under TLS 1.3, a server rejects a client's certificate only after the handshake.
        boolean rejected = greeting.isEmpty() && cause.getCause() instanceof SSLException;
        fail(WireFailure.of(rejected ? Step.TLS : Step.NETWORK, cause));
    }

    private void onWriteFailure(Throwable cause) {
        if (cause instanceof GateRefusal refusal) {
            Listener waiting = endExchange();
            if (waiting != null) {
                waiting.onFailure(refusal);
            }
        } else {
            fail(WireFailure.of(Step.NETWORK, cause));
        }
    }

    private void fail(WireFailure failure) {
        if (fault == null) {
            fault = failure;
        }
        Listener waiting = endExchange();
        channel.close();
        if (waiting != null) {
            waiting.onFailure(failure);
        }
    }

    private @Nullable Listener endExchange() {
        Listener waiting = listener;
        listener = null;
        if (reader != null) {
            reader.release();
            reader = null;
        }
        return waiting;
    }
}

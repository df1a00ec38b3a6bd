package dev.porthole.transport;

import dev.porthole.listener.Listeners;
import dev.porthole.listener.RequestDecoder;
import dev.porthole.memory.Holding;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one connection's requests strictly in turn. */
final class HttpConnection extends ChannelInboundHandlerAdapter {
    /** The event that asks a connection to close after its current request. */
    static final Object DRAIN = new Object();

    private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);

    /** Longer than the minute that load balancers keep idle connections, so that they close first. */
    private static final int PATIENCE_SECONDS = 65;

    private final Endpoint endpoint;
    private final RequestDecoder decoder;
    private final Holding holding;

    /** What the decoder gave along with a head, before it could be told to wait. */
    private final Queue<HttpObject> backlog = new ArrayDeque<>(2);

    private @Nullable Exchange exchange;
    private @Nullable Future<?> watchdog;
    private boolean requestRead;
    private boolean responseWritten;
    private boolean advancing;
    private boolean closing;
    private boolean progressed;

    HttpConnection(Endpoint endpoint, RequestDecoder decoder, Holding holding) {
        this.endpoint = endpoint;
        this.decoder = decoder;
        this.holding = holding;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        watchdog = context.executor()
                .scheduleWithFixedDelay(
                        () -> closeIfStalled(context), PATIENCE_SECONDS, PATIENCE_SECONDS, TimeUnit.SECONDS);
    }

    /** A trickle of bytes is no progress, so neither a slow request nor an unread response holds on for ever. */
    private void closeIfStalled(ChannelHandlerContext context) {
        boolean working = exchange != null && exchange.isWorking();
        if (!progressed && !working) {
            context.close();
        }
        progressed = working;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        backlog.add((HttpObject) message);
        advance(context);
    }

    private void advance(ChannelHandlerContext context) {
        if (advancing) {
            return;
        }
        advancing = true;
        try {
            while (step(context)) {}
        } finally {
            advancing = false;
        }
        decoder.want(takesInput());
    }

    private boolean takesInput() {
        return exchange == null ? !closing : !requestRead && !exchange.isWorking();
    }

    private boolean step(ChannelHandlerContext context) {
        if (exchange != null && requestRead && responseWritten) {
            exchange = null;
            progressed = true;
            decoder.endRequest();
        }
        if (exchange == null && closing) {
            context.close();
            return false;
        }
        if (backlog.isEmpty() || !takesInput()) {
            return false;
        }
        HttpObject part = backlog.remove();
        try {
            take(part, context);
        } finally {
            ReferenceCountUtil.release(part);
        }
        return true;
    }

    private void take(HttpObject part, ChannelHandlerContext context) {
        if (part instanceof HttpRequest head && exchange == null) {
            requestRead = false;
            responseWritten = false;
            progressed = true;
            exchange = new Exchange(
                    endpoint,
                    context,
                    holding,
                    head,
                    response -> respond(head, response, context),
                    () -> advance(context));
        }
        if (exchange == null) {
            return;
        }
        if (part.decoderResult().isFailure()) {
            requestRead = true;
            closing = true;
            exchange.refuse(
                    HttpResponseStatus.BAD_REQUEST, "The HTTP request is malformed, or its headers are too long");
        } else if (part instanceof HttpRequest) {
            exchange.begin();
        } else if (part instanceof HttpContent content) {
            requestRead = content instanceof LastHttpContent;
            exchange.append(content.content(), requestRead);
        }
    }

    private void respond(HttpRequest head, FullHttpResponse response, ChannelHandlerContext context) {
        if (!requestRead && HttpUtil.is100ContinueExpected(head)) {
            // The body may now come or not, so nothing after it can be framed.
            requestRead = true;
            closing = true;
        }
        closing |= !HttpUtil.isKeepAlive(head);
        HttpUtil.setKeepAlive(response.headers(), head.protocolVersion(), !closing);
        int size = response.content().capacity();
        ChannelFuture writing = context.writeAndFlush(response);
        if (!writing.isDone()) {
            holding.set(Holding.Part.REPLY, (long) size + Listeners.SOCKET_BUFFER);
        }
        writing.addListener(written -> {
            holding.set(Holding.Part.REPLY, 0);
            closing |= !written.isSuccess();
            responseWritten = true;
            advance(context);
        });
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event.equals(DRAIN)) {
            closing = true;
            advance(context);
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        closing = true;
        if (watchdog != null) {
            watchdog.cancel(false);
        }
        if (exchange != null) {
            exchange.abandon();
        }
        backlog.forEach(ReferenceCountUtil::release);
        backlog.clear();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (failure instanceof IOException || failure instanceof DecoderException) {
            // The message of a failed TLS handshake holds the bytes received, which may be a token.
            LOG.debug("Closed a connection after {}", failure.getClass().getSimpleName());
        } else {
            LOG.error("Closed a connection after an unexpected failure", failure);
        }
        context.close();
    }
}

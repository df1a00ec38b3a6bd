package dev.porthole.admin;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.listener.RequestDecoder;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.util.concurrent.Future;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the head of one request and closes. The port needs no token, so a client gets no way to pile up replies, or to
 * keep its connection by trickling bytes.
 */
final class AdminHandler extends SimpleChannelInboundHandler<HttpRequest> {
    private static final Logger LOG = LoggerFactory.getLogger(AdminHandler.class);
    private static final int LIFETIME_SECONDS = 10;

    private final Supplier<Optional<String>> obstacle;
    private final PrometheusMetrics metrics;
    private final RequestDecoder decoder;

    AdminHandler(RequestDecoder decoder, Supplier<Optional<String>> obstacle, PrometheusMetrics metrics) {
        this.decoder = decoder;
        this.obstacle = obstacle;
        this.metrics = metrics;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        Channel channel = context.channel();
        Future<?> limit = context.executor().schedule(() -> channel.close(), LIFETIME_SECONDS, TimeUnit.SECONDS);
        channel.closeFuture().addListener(closed -> limit.cancel(false));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpRequest request) throws IOException {
        decoder.want(false);
        context.writeAndFlush(answer(request)).addListener(ChannelFutureListener.CLOSE);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("Closing a connection to the admin port: {}", cause.toString());
        context.close();
    }

    private FullHttpResponse answer(HttpRequest request) throws IOException {
        if (request.decoderResult().isFailure()) {
            return text(BAD_REQUEST, "bad request");
        }
        if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
            FullHttpResponse response = text(METHOD_NOT_ALLOWED, "use GET");
            response.headers().set(HttpHeaderNames.ALLOW, "GET, HEAD");
            return response;
        }
        return switch (new QueryStringDecoder(request.uri()).rawPath()) {
            case "/livez" -> text(OK, "ok");
            case "/readyz" ->
                obstacle.get().map(reason -> text(SERVICE_UNAVAILABLE, reason)).orElseGet(() -> text(OK, "ok"));
            case "/metrics" -> {
                ByteArrayOutputStream body = new ByteArrayOutputStream();
                metrics.writeTo(body);
                yield response(OK, PrometheusMetrics.CONTENT_TYPE, body.toByteArray());
            }
            default -> text(NOT_FOUND, "this port serves /livez, /readyz and /metrics");
        };
    }

    private static FullHttpResponse text(HttpResponseStatus status, String line) {
        return response(status, "text/plain; charset=utf-8", (line + "\n").getBytes(UTF_8));
    }

    private static FullHttpResponse response(HttpResponseStatus status, String type, byte[] body) {
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, type)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length)
                .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
        return response;
    }
}

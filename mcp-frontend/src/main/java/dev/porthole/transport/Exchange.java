package dev.porthole.transport;

import static dev.porthole.transport.Responses.json;
import static dev.porthole.transport.Responses.refusal;
import static dev.porthole.transport.Responses.response;
import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.CONTINUE;
import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE;
import static io.netty.handler.codec.http.HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;

import dev.porthole.gateway.Access;
import dev.porthole.gateway.Admission;
import dev.porthole.gateway.Denial;
import dev.porthole.mcp.Message;
import dev.porthole.memory.Holding;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.AsciiString;
import io.netty.util.concurrent.Future;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One HTTP request and its response. No byte of the body is kept before the caller is known. */
final class Exchange {
    private static final String METADATA = "/.well-known/oauth-protected-resource";

    private static final AsciiString TRACE = AsciiString.cached("traceparent");

    /** A body that is held back must not carry a token past its end, or a role past a reload. */
    private static final long LOGIN_HOLDS_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Endpoint endpoint;
    private final ChannelHandlerContext context;
    private final EventLoop loop;
    private final Holding holding;
    private final HttpRequest head;
    private final HttpHeaders headers;
    private final Consumer<FullHttpResponse> responder;
    private final Runnable resume;
    private final RequestBody body;

    private @Nullable Access access;
    private @Nullable Future<Admission> login;
    private @Nullable PostedMessage message;

    private long admittedAt;

    private boolean loggingIn;
    private boolean ended;

    /** @param resume tells the connection that the exchange has stopped working and can take its body */
    Exchange(
            Endpoint endpoint,
            ChannelHandlerContext context,
            Holding holding,
            HttpRequest head,
            Consumer<FullHttpResponse> responder,
            Runnable resume) {
        this.endpoint = endpoint;
        this.context = context;
        this.loop = context.channel().eventLoop();
        this.holding = holding;
        this.head = head;
        this.headers = head.headers();
        this.responder = responder;
        this.resume = resume;
        this.body = new RequestBody(endpoint.maxBodyBytes());
    }

    /** Whether it waits for a login or a call, rather than for the client. */
    boolean isWorking() {
        return loggingIn || (message != null && message.isWorking());
    }

    void begin() {
        holding.serve(Holding.STRANGERS);
        List<String> hosts = headers.getAll(HttpHeaderNames.HOST);
        if (hosts.size() != 1 || !endpoint.hosts().allowsHost(hosts.get(0))) {
            refuse(
                    hosts.size() == 1 ? FORBIDDEN : BAD_REQUEST,
                    "The Host header must be a name that this server answers to (MCP_HTTP_ALLOWED_HOSTS)");
            return;
        }
        String host = hosts.get(0);
        for (String origin : headers.getAll(HttpHeaderNames.ORIGIN)) {
            if (!endpoint.hosts().allowsOrigin(origin, host)) {
                refuse(FORBIDDEN, "Requests from another Origin are refused");
                return;
            }
        }
        int query = head.uri().indexOf('?');
        switch (query < 0 ? head.uri() : head.uri().substring(0, query)) {
            case Endpoint.PATH, Endpoint.PATH + "/" -> logIn(this::awaitBody);
            case METADATA, METADATA + Endpoint.PATH -> publishMetadata(endpoint.scheme() + host);
            default -> refuse(NOT_FOUND, "Not found. The MCP endpoint is " + Endpoint.PATH);
        }
    }

    private void publishMetadata(String origin) {
        byte[] metadata =
                endpoint.gateway().admissions().resourceMetadata(origin).orElse(null);
        if (metadata == null) {
            refuse(NOT_FOUND, "This server has no OAuth issuer");
        } else if (hasMethod(HttpMethod.GET)) {
            end(response(OK, HttpHeaderValues.APPLICATION_JSON, Unpooled.wrappedBuffer(metadata)));
        }
    }

    private void logIn(Consumer<Access> next) {
        List<String> credentials = headers.getAll(HttpHeaderNames.AUTHORIZATION);
        if (credentials.size() > 1) {
            refuse(BAD_REQUEST, "There is more than one Authorization header");
            return;
        }
        Future<Admission> admission = endpoint.gateway()
                .admissions()
                .admit(
                        credentials.isEmpty() ? null : credentials.get(0),
                        endpoint.scheme() + headers.get(HttpHeaderNames.HOST),
                        context.channel().remoteAddress(),
                        headers.get(TRACE),
                        holding::doubt,
                        loop);
        if (admission.isDone()) {
            admitted(admission.getNow(), next);
            return;
        }
        loggingIn = true;
        login = admission;
        admission.addListener(done -> {
            if (!ended) {
                loggingIn = false;
                admitted(admission.getNow(), next);
                resume.run();
            }
        });
    }

    private void admitted(Admission admission, Consumer<Access> next) {
        if (admission instanceof Denial denial) {
            FullHttpResponse response = refusal(HttpResponseStatus.valueOf(denial.status()), denial.reason());
            if (denial.challenge() != null) {
                response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, denial.challenge());
            }
            end(response);
        } else if (admission instanceof Access caller) {
            holding.serve(caller.caller().id());
            next.accept(caller);
        }
    }

    private void awaitBody(Access caller) {
        if (hasMethod(HttpMethod.POST) && isJson() && hasRoomFor(HttpUtil.getContentLength(head, 0L))) {
            access = caller;
            admittedAt = System.nanoTime();
            holding.set(Holding.Part.REQUEST, caller.caller().weight());
            if (HttpUtil.is100ContinueExpected(head)) {
                context.writeAndFlush(new DefaultFullHttpResponse(HTTP_1_1, CONTINUE));
            }
        }
    }

    private boolean hasMethod(HttpMethod allowed) {
        if (head.method().equals(allowed)) {
            return true;
        }
        FullHttpResponse response = refusal(METHOD_NOT_ALLOWED, "Use " + allowed);
        response.headers().set(HttpHeaderNames.ALLOW, allowed.asciiName());
        end(response);
        return false;
    }

    private boolean isJson() {
        CharSequence type = HttpUtil.getMimeType(head);
        if (type != null && HttpHeaderValues.APPLICATION_JSON.contentEqualsIgnoreCase(AsciiString.trim(type))) {
            return true;
        }
        refuse(UNSUPPORTED_MEDIA_TYPE, "The Content-Type must be application/json");
        return false;
    }

    private boolean hasRoomFor(long more) {
        if (body.hasRoomFor(more)) {
            return true;
        }
        end(json(
                REQUEST_ENTITY_TOO_LARGE,
                Message.oversized(null, endpoint.maxBodyBytes()).reply()));
        return false;
    }

    /** What follows a refusal is dropped. Closing on a client that is still sending could lose it the response. */
    void append(ByteBuf part, boolean last) {
        if (ended || access == null || !hasRoomFor(part.readableBytes())) {
            return;
        }
        body.append(part, last);
        holding.set(Holding.Part.REQUEST, (long) access.caller().weight() + (last ? 0 : body.capacity()));
        if (last) {
            Access admitted = access;
            holding.setRunsCall(true);
            message = new PostedMessage(endpoint, context, headers, next -> confirmLogin(admitted, next), this::end);
            message.start(body.take(), admitted.caller().id());
        }
    }

    private void confirmLogin(Access admitted, Consumer<Access> next) {
        if (System.nanoTime() - admittedAt < LOGIN_HOLDS_NANOS) {
            next.accept(admitted);
        } else {
            logIn(next);
        }
    }

    void refuse(HttpResponseStatus status, String reason) {
        end(refusal(status, reason));
    }

    /** Stops the call. A reply cannot be fetched again, so this holds for older clients that disconnect too. */
    void abandon() {
        if (ended) {
            return;
        }
        ended = true;
        body.take();
        holding.setRunsCall(false);
        holding.set(Holding.Part.REQUEST, 0);
        if (login != null) {
            login.cancel(false);
        }
        loggingIn = false;
        if (message != null) {
            message.stop();
        }
    }

    private void end(FullHttpResponse response) {
        if (ended) {
            response.release();
            return;
        }
        abandon();
        responder.accept(response);
    }
}

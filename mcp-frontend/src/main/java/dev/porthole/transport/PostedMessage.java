package dev.porthole.transport;

import static dev.porthole.transport.Responses.json;
import static dev.porthole.transport.Responses.response;
import static io.netty.handler.codec.http.HttpResponseStatus.ACCEPTED;
import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE;
import static io.netty.handler.codec.http.HttpResponseStatus.TOO_MANY_REQUESTS;

import dev.porthole.gateway.Access;
import dev.porthole.mcp.Message;
import dev.porthole.mcp.MirroredHeaders;
import dev.porthole.mcp.Reply;
import dev.porthole.memory.MemoryAccount;
import dev.porthole.memory.Weights;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import io.netty.util.concurrent.Future;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The JSON-RPC message in one request's body, from reserving its memory to its response. */
final class PostedMessage {
    private static final AsciiString SESSION = AsciiString.cached("Mcp-Session-Id");

    private final Endpoint endpoint;
    private final ChannelHandlerContext context;
    private final EventLoop loop;
    private final HttpHeaders headers;
    private final Consumer<Consumer<Access>> login;
    private final Consumer<FullHttpResponse> responder;

    private @Nullable Workplace workplace;
    private @Nullable Future<?> call;
    private @Nullable Runnable deregistration;

    /** @param login gives the caller as it is once the message is parsed, unless it ends the request */
    PostedMessage(
            Endpoint endpoint,
            ChannelHandlerContext context,
            HttpHeaders headers,
            Consumer<Consumer<Access>> login,
            Consumer<FullHttpResponse> responder) {
        this.endpoint = endpoint;
        this.context = context;
        this.loop = context.channel().eventLoop();
        this.headers = headers;
        this.login = login;
        this.responder = responder;
    }

    boolean isWorking() {
        return call != null;
    }

    void start(byte[] text, String caller) {
        MemoryAccount memory = endpoint.gateway().memory();
        int weight = Weights.ofCall(text);
        if (weight > memory.roomForLargeCalls()) {
            responder.accept(
                    json(REQUEST_ENTITY_TOO_LARGE, Message.tooHeavy(text).reply()));
        } else if (!memory.tryReserve(caller, weight)) {
            responder.accept(json(TOO_MANY_REQUESTS, Message.noRoom(text).reply()));
        } else {
            Workplace place = Workplace.of(endpoint, caller, weight, loop);
            workplace = place;
            if (place.isAway()) {
                await(
                        place,
                        () -> place.loop().newSucceededFuture(Message.parse(text)),
                        message -> parsed(message, place));
            } else {
                parsed(Message.parse(text), place);
            }
        }
    }

    private <T> void await(Workplace place, Supplier<Future<T>> work, Consumer<T> next) {
        Future<T> started = place.run(work);
        call = started;
        started.addListener(done -> {
            // A result can be on its way home when the request ends.
            if (call != null) {
                call = null;
                try {
                    next.accept(started.syncUninterruptibly().getNow());
                } catch (RuntimeException e) {
                    context.pipeline().fireExceptionCaught(e);
                }
            }
        });
    }

    private void parsed(Message message, Workplace place) {
        login.accept(caller -> receive(message, caller, place));
    }

    private void receive(Message message, Access caller, Workplace place) {
        if (message instanceof Message.Request request) {
            serve(request, caller, place);
        } else if (message instanceof Message.Invalid invalid) {
            responder.accept(json(BAD_REQUEST, invalid.reply()));
        } else {
            if (message instanceof Message.Cancellation cancellation) {
                endpoint.cancellable().cancel(key(caller, cancellation.requestId()));
            }
            responder.accept(response(ACCEPTED, null, Unpooled.EMPTY_BUFFER));
        }
    }

    private void serve(Message.Request request, Access caller, Workplace place) {
        boolean modern = request.isModern() || MirroredHeaders.claimModern(headers, request);
        Reply mismatch = MirroredHeaders.check(headers, request, modern);
        if (mismatch != null) {
            responder.accept(json(BAD_REQUEST, mismatch));
            return;
        }
        if (!modern) {
            CancellableCalls.Key key = key(caller, request.id());
            // A cancelled call gets no reply, and an event stream is the one response that may hold none.
            Runnable cancel = () -> loop.execute(
                    () -> responder.accept(response(OK, HttpHeaderValues.TEXT_EVENT_STREAM, Unpooled.EMPTY_BUFFER)));
            endpoint.cancellable().add(key, cancel);
            deregistration = () -> endpoint.cancellable().remove(key, cancel);
        }
        await(place, () -> endpoint.dispatcher().dispatch(request, modern, caller, place.loop()), reply -> {
            // Older clients read a JSON-RPC error only from a 200.
            FullHttpResponse response = json(modern ? reply.status() : OK, reply);
            if (!modern && request.method().equals("initialize")) {
                response.headers().set(SESSION, UUID.randomUUID().toString());
            }
            responder.accept(response);
        });
    }

    private CancellableCalls.Key key(Access caller, Object requestId) {
        return new CancellableCalls.Key(caller.caller().id(), headers.get(SESSION), requestId);
    }

    /** To be called once, however the request ends. */
    void stop() {
        Future<?> unfinished = call;
        call = null;
        if (unfinished != null) {
            unfinished.cancel(false);
        }
        if (workplace != null) {
            workplace.leave(unfinished == null);
        }
        if (deregistration != null) {
            deregistration.run();
        }
    }
}

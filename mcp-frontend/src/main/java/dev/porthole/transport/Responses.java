package dev.porthole.transport;

import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;

import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse;
import io.modelcontextprotocol.modern.McpSchema.ErrorCodes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/** Makes HTTP responses. */
final class Responses {
    private Responses() {}

    static HttpResponseStatus statusOf(JSONRPCResponse reply) {
        if (reply.error() == null) {
            return OK;
        }
        return switch (reply.error().code()) {
            case ErrorCodes.METHOD_NOT_FOUND -> NOT_FOUND;
            case ErrorCodes.INTERNAL_ERROR -> OK;
            default -> BAD_REQUEST;
        };
    }

    static FullHttpResponse refusal(HttpResponseStatus status, String reason) {
        return json(status, Replies.error(null, ErrorCodes.INVALID_REQUEST, reason));
    }

    static FullHttpResponse json(HttpResponseStatus status, JSONRPCResponse reply) {
        ByteBuf content = Replies.encode(reply, ByteBufAllocator.DEFAULT.ioBuffer(Replies.expectedSize(reply)));
        return response(status, HttpHeaderValues.APPLICATION_JSON, content);
    }

    static FullHttpResponse response(HttpResponseStatus status, @Nullable AsciiString type, ByteBuf content) {
        FullHttpResponse response = new DefaultFullHttpResponse(HTTP_1_1, status, content);
        response.headers()
                .addInt(HttpHeaderNames.CONTENT_LENGTH, content.readableBytes())
                .add(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE);
        if (type != null) {
            response.headers().add(HttpHeaderNames.CONTENT_TYPE, type);
        }
        return response;
    }
}

package dev.porthole.transport;

import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;

import dev.porthole.mcp.Reply;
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

    static FullHttpResponse refusal(HttpResponseStatus status, String reason) {
        return json(status, Reply.refusal(null, reason));
    }

    static FullHttpResponse json(HttpResponseStatus status, Reply reply) {
        ByteBuf content = reply.encode(ByteBufAllocator.DEFAULT.ioBuffer(reply.expectedSize()));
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

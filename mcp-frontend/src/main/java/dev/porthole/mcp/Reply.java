package dev.porthole.mcp;

import static dev.porthole.tools.JsonTrees.object;

import dev.porthole.command.Page;
import dev.porthole.tools.JsonTrees;
import io.modelcontextprotocol.modern.McpSchema.ErrorCodes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON-RPC response, as plain trees. It has a result or an error. */
public record Reply(
        @Nullable Object id,
        @Nullable Object result,
        @Nullable Map<String, Object> error) {
    private static final int ENVELOPE_BYTES = 512;

    public static Reply refusal(@Nullable Object id, String reason) {
        return error(id, ErrorCodes.INVALID_REQUEST, reason, null);
    }

    public static Reply unavailable(@Nullable Object id, String reason) {
        return error(id, ErrorCodes.INTERNAL_ERROR, reason, null);
    }

    static Reply error(@Nullable Object id, int code, String message, @Nullable Object data) {
        return new Reply(id, null, object("code", code, "message", message, "data", data));
    }

    /** For the revision that tells errors by their HTTP status too. */
    public HttpResponseStatus status() {
        if (error == null || !(error.get("code") instanceof Integer code) || code == ErrorCodes.INTERNAL_ERROR) {
            return HttpResponseStatus.OK;
        }
        return code == ErrorCodes.METHOD_NOT_FOUND ? HttpResponseStatus.NOT_FOUND : HttpResponseStatus.BAD_REQUEST;
    }

    /** Room for the reply and its escapes, so that a buffer seldom grows while a page is in it. */
    public int expectedSize() {
        if (JsonTrees.members(result).get("content") instanceof List<?> content
                && JsonTrees.members(content.get(0)).get("text") instanceof Page page) {
            return ENVELOPE_BYTES + page.json().length + page.json().length / 4;
        }
        return ENVELOPE_BYTES;
    }

    public ByteBuf encode(ByteBuf into) {
        Map<String, Object> message = object("jsonrpc", "2.0");
        message.put("id", id);
        message.put(error == null ? "result" : "error", error == null ? result : error);
        JsonTrees.write(message, new ByteBufOutputStream(into));
        return into;
    }
}

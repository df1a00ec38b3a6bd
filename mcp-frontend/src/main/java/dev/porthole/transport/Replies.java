package dev.porthole.transport;

import static dev.porthole.tools.JsonTrees.object;

import dev.porthole.command.Page;
import dev.porthole.tools.JsonTrees;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse.JSONRPCError;
import io.modelcontextprotocol.modern.McpSchema.UnsupportedProtocolVersionData;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes and encodes JSON-RPC responses. */
final class Replies {
    private static final int ENVELOPE_BYTES = 512;

    private Replies() {}

    static JSONRPCResponse error(@Nullable Object id, int code, String message) {
        return JSONRPCResponse.error(id, new JSONRPCError(code, message));
    }

    /** Room for the reply and its escapes, so that a buffer seldom grows while a page is in it. */
    static int expectedSize(JSONRPCResponse reply) {
        if (JsonTrees.members(reply.result()).get("content") instanceof List<?> content
                && JsonTrees.members(content.get(0)).get("text") instanceof Page page) {
            return ENVELOPE_BYTES + page.json().length + page.json().length / 4;
        }
        return ENVELOPE_BYTES;
    }

    static ByteBuf encode(JSONRPCResponse reply, ByteBuf into) {
        Map<String, Object> message = object("jsonrpc", "2.0");
        message.put("id", reply.id());
        JSONRPCError error = reply.error();
        if (error == null) {
            message.put("result", reply.result());
        } else {
            Object data = error.data() instanceof UnsupportedProtocolVersionData versions
                    ? object("supported", versions.supported(), "requested", versions.requested())
                    : error.data();
            message.put("error", object("code", error.code(), "message", error.message(), "data", data));
        }
        JsonTrees.write(message, new ByteBufOutputStream(into));
        return into;
    }
}

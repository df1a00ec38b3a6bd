package dev.porthole.mcp;

import dev.porthole.ejson.Json;
import dev.porthole.tools.JsonTrees;
import io.modelcontextprotocol.modern.McpSchema.ErrorCodes;
import io.modelcontextprotocol.modern.McpSchema.MetaKeys;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a client's line or body turned out to be. */
public sealed interface Message {
    record Request(String method, Object id, @Nullable Object params) implements Message {
        /** Whether it is of the revision that has no {@code initialize}. */
        public boolean isModern() {
            Map<String, Object> meta = meta();
            return meta.containsKey(MetaKeys.PROTOCOL_VERSION)
                    || meta.containsKey(MetaKeys.CLIENT_CAPABILITIES)
                    || method.equals("server/discover");
        }

        Map<String, Object> meta() {
            return JsonTrees.members(JsonTrees.members(params).get("_meta"));
        }
    }

    record Cancellation(Object requestId) implements Message {}

    /** Any other notification, or a response, though Porthole sends no requests. */
    record Ignored() implements Message {}

    record Invalid(Reply reply) implements Message {}

    static Message parse(byte[] json) {
        Object tree;
        try {
            tree = Json.parse(json);
        } catch (Json.Malformed e) {
            Object id = RequestIds.find(new ByteArrayInputStream(json));
            return new Invalid(Reply.error(id, ErrorCodes.PARSE_ERROR, "Parse error: " + e.getMessage(), null));
        }
        if (!(tree instanceof Map<?, ?> message)) {
            return invalid(null, tree instanceof List ? "batches are not supported" : "expected a JSON object");
        }
        Object id = RequestIds.valid(message.get("id"));
        if (!"2.0".equals(message.get("jsonrpc"))) {
            return invalid(id, "jsonrpc must be \"2.0\"");
        }
        if (!(message.get("method") instanceof String method)) {
            boolean isResponse = message.containsKey("result") || message.containsKey("error");
            return isResponse ? new Ignored() : invalid(id, "method must be a string");
        }
        Object params = message.get("params");
        if (id != null) {
            return new Request(method, id, params);
        }
        if (message.containsKey("id")) {
            return invalid(null, "id must be a string or a 64-bit integer");
        }
        Object cancelled = RequestIds.valid(JsonTrees.members(params).get("requestId"));
        return method.equals("notifications/cancelled") && cancelled != null
                ? new Cancellation(cancelled)
                : new Ignored();
    }

    static Invalid oversized(@Nullable Object id, int maxBytes) {
        return invalid(id, "the message is longer than " + maxBytes + " bytes (MCP_HTTP_MAX_BODY_BYTES)");
    }

    static Invalid tooHeavy(byte[] json) {
        return invalid(
                RequestIds.find(new ByteArrayInputStream(json)),
                "the message has too many parts for this server's memory. Split the query");
    }

    static Invalid noRoom(byte[] json) {
        return new Invalid(
                Reply.unavailable(
                        RequestIds.find(new ByteArrayInputStream(json)),
                        "Other calls are using the memory that this one needs. Retry in 5 seconds, with fewer or smaller calls at once"));
    }

    private static Invalid invalid(@Nullable Object id, String reason) {
        return new Invalid(Reply.refusal(id, "Invalid request: " + reason));
    }
}

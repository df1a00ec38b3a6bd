package dev.porthole.transport;

import static dev.porthole.tools.JsonTrees.members;
import static dev.porthole.tools.JsonTrees.object;

import dev.porthole.command.Names;
import dev.porthole.tools.CallContext;
import dev.porthole.tools.PortholeServer;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCRequest;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse.JSONRPCError;
import io.modelcontextprotocol.modern.McpSchema.ErrorCodes;
import io.modelcontextprotocol.modern.McpSchema.MetaKeys;
import io.modelcontextprotocol.modern.server.McpRequestManager;
import io.modelcontextprotocol.modern.server.McpTransportResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

/** Hands requests to the SDK's server, and translates for clients of the revisions that begin with {@code initialize}. */
final class Dispatcher {
    static final String MODERN_VERSION = "2026-07-28";

    /** Newest first. */
    static final List<String> LEGACY_VERSIONS = List.of("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05");

    private static final int LEGACY_RESOURCE_NOT_FOUND = -32002;
    private static final List<String> MODERN_RESULT_KEYS = List.of("resultType", "ttlMs", "cacheScope", "_meta");
    private static final Map<String, Object> MODERN_META =
            Map.of(MetaKeys.PROTOCOL_VERSION, MODERN_VERSION, MetaKeys.CLIENT_CAPABILITIES, Map.of());
    private static final Map<String, Object> RESULT_META = Map.of(MetaKeys.SERVER_INFO, PortholeServer.INFO);

    private final McpRequestManager server;
    private final boolean announcesChanges;

    Dispatcher(McpRequestManager server, boolean announcesChanges) {
        this.server = server;
        this.announcesChanges = announcesChanges;
    }

    static Map<String, Object> meta(JSONRPCRequest request) {
        return members(members(request.params()).get("_meta"));
    }

    static boolean isModern(JSONRPCRequest request) {
        Map<String, Object> meta = meta(request);
        return meta.containsKey(MetaKeys.PROTOCOL_VERSION)
                || meta.containsKey(MetaKeys.CLIENT_CAPABILITIES)
                || request.method().equals("server/discover");
    }

    /** Gives exactly one response, on the call's event loop, unless it is cancelled. */
    Mono<JSONRPCResponse> dispatch(JSONRPCRequest request, boolean modern, CallContext call) {
        if (request.method().isBlank()
                || Names.shorten(request.method()).length() < request.method().length()) {
            return Mono.just(Replies.error(request.id(), ErrorCodes.METHOD_NOT_FOUND, "Method not found"));
        }
        if (modern) {
            return server.handle(call, request).map(Dispatcher::toModern);
        }
        if (request.params() != null && !(request.params() instanceof Map)) {
            return Mono.just(Replies.error(request.id(), ErrorCodes.INVALID_PARAMS, "params must be an object"));
        }
        return switch (request.method()) {
            case "initialize" -> Mono.just(JSONRPCResponse.result(request.id(), initialize(request)));
            case "ping" -> Mono.just(JSONRPCResponse.result(request.id(), Map.of()));
            default -> server.handle(call, withModernMeta(request)).map(Dispatcher::toLegacy);
        };
    }

    private Map<String, Object> initialize(JSONRPCRequest request) {
        String version = members(request.params()).get("protocolVersion") instanceof String asked
                        && LEGACY_VERSIONS.contains(asked)
                ? asked
                : LEGACY_VERSIONS.get(0);
        return object(
                "protocolVersion",
                version,
                "capabilities",
                PortholeServer.capabilities(announcesChanges),
                "serverInfo",
                PortholeServer.INFO,
                "instructions",
                PortholeServer.INSTRUCTIONS);
    }

    private static JSONRPCRequest withModernMeta(JSONRPCRequest request) {
        Map<String, Object> meta = new HashMap<>(meta(request));
        meta.putAll(MODERN_META);
        Map<String, Object> params = new HashMap<>(members(request.params()));
        params.put("_meta", meta);
        return new JSONRPCRequest(request.method(), request.id(), params);
    }

    private static JSONRPCResponse toModern(McpTransportResponse answer) {
        JSONRPCResponse reply = unwrap(answer);
        if (reply.result() != null) {
            // The same content as the server put there, but as a plain tree.
            members(reply.result()).put("_meta", RESULT_META);
        }
        return reply;
    }

    private static JSONRPCResponse toLegacy(McpTransportResponse answer) {
        JSONRPCResponse reply = unwrap(answer);
        JSONRPCError error = reply.error();
        if (error == null) {
            MODERN_RESULT_KEYS.forEach(members(reply.result())::remove);
        } else if (members(error.data()).containsKey("uri")) {
            return JSONRPCResponse.error(
                    reply.id(), new JSONRPCError(LEGACY_RESOURCE_NOT_FOUND, error.message(), error.data()));
        }
        return reply;
    }

    /** No feature of ours streams. */
    private static JSONRPCResponse unwrap(McpTransportResponse answer) {
        return answer instanceof McpTransportResponse.Result result
                ? result.response()
                : ((McpTransportResponse.Error) answer).response();
    }
}

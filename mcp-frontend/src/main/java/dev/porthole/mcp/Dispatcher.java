package dev.porthole.mcp;

import static dev.porthole.tools.JsonTrees.members;
import static dev.porthole.tools.JsonTrees.object;

import dev.porthole.command.Names;
import dev.porthole.command.PageLimits;
import dev.porthole.gateway.Access;
import dev.porthole.gateway.Calls;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCRequest;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse.JSONRPCError;
import io.modelcontextprotocol.modern.McpSchema.ErrorCodes;
import io.modelcontextprotocol.modern.McpSchema.MetaKeys;
import io.modelcontextprotocol.modern.McpSchema.UnsupportedProtocolVersionData;
import io.modelcontextprotocol.modern.server.McpRequestManager;
import io.modelcontextprotocol.modern.server.McpTransportResponse;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/** Hands requests to the SDK's server, and translates for clients of the revisions that begin with {@code initialize}. */
public final class Dispatcher {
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

    public Dispatcher(Calls calls, PageLimits pages, boolean announcesChanges) {
        this.server = PortholeServer.create(calls, pages);
        this.announcesChanges = announcesChanges;
    }

    /** Call it on {@code loop}, where the call stays. Cancelling the future stops the call. */
    public Future<Reply> dispatch(Message.Request request, boolean modern, Access access, EventLoop loop) {
        Reply own = ownReply(request, modern);
        if (own != null) {
            return loop.newSucceededFuture(own);
        }
        Promise<Reply> reply = loop.newPromise();
        Object params = modern ? request.params() : withModernMeta(request);
        Disposable call = server.handle(
                        new CallContext(access, loop), new JSONRPCRequest(request.method(), request.id(), params))
                .subscribe(answer -> reply.trySuccess(translate(unwrap(answer), modern)), reply::tryFailure);
        return reply.addListener(done -> call.dispose());
    }

    /** Null where the SDK's server is to answer. */
    private @Nullable Reply ownReply(Message.Request request, boolean modern) {
        if (request.method().isBlank()
                || Names.shorten(request.method()).length() < request.method().length()) {
            return Reply.error(request.id(), ErrorCodes.METHOD_NOT_FOUND, "Method not found", null);
        }
        if (modern) {
            return null;
        }
        if (request.params() != null && !(request.params() instanceof Map)) {
            return Reply.error(request.id(), ErrorCodes.INVALID_PARAMS, "params must be an object", null);
        }
        return switch (request.method()) {
            case "initialize" -> new Reply(request.id(), initialize(request), null);
            case "ping" -> new Reply(request.id(), Map.of(), null);
            default -> null;
        };
    }

    private Map<String, Object> initialize(Message.Request request) {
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

    private static Map<String, Object> withModernMeta(Message.Request request) {
        Map<String, Object> meta = new HashMap<>(request.meta());
        meta.putAll(MODERN_META);
        Map<String, Object> params = new HashMap<>(members(request.params()));
        params.put("_meta", meta);
        return params;
    }

    private static Reply translate(JSONRPCResponse reply, boolean modern) {
        JSONRPCError error = reply.error();
        if (error != null) {
            Object data = error.data() instanceof UnsupportedProtocolVersionData versions
                    ? object("supported", versions.supported(), "requested", versions.requested())
                    : error.data();
            int code = !modern && members(data).containsKey("uri") ? LEGACY_RESOURCE_NOT_FOUND : error.code();
            return Reply.error(reply.id(), code, error.message(), data);
        }
        if (modern) {
            // The same content as the server put there, but as a plain tree.
            members(reply.result()).put("_meta", RESULT_META);
        } else {
            MODERN_RESULT_KEYS.forEach(members(reply.result())::remove);
        }
        return new Reply(reply.id(), reply.result(), null);
    }

    /** No feature of ours streams. */
    private static JSONRPCResponse unwrap(McpTransportResponse answer) {
        return answer instanceof McpTransportResponse.Result result
                ? result.response()
                : ((McpTransportResponse.Error) answer).response();
    }
}

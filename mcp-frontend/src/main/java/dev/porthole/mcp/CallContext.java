package dev.porthole.mcp;

import dev.porthole.gateway.Access;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.netty.channel.EventLoop;
import org.jspecify.annotations.Nullable;

/** What a transport knows of a request: who asks, under which policy, and the event loop that the call stays on. */
record CallContext(Access access, EventLoop loop) implements McpTransportContext {
    static CallContext of(McpRequestContext request) {
        CallContext call = (CallContext) request.transportContext();
        return request.meta().get("traceparent") instanceof String trace
                ? new CallContext(call.access.traced(trace), call.loop)
                : call;
    }

    @Override
    public @Nullable Object get(String key) {
        return null;
    }
}

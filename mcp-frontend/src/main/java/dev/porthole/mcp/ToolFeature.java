package dev.porthole.mcp;

import static dev.porthole.tools.JsonTrees.object;

import dev.porthole.command.CallFailure;
import dev.porthole.command.Names;
import dev.porthole.command.Page;
import dev.porthole.command.PageLimits;
import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import dev.porthole.gateway.Calls;
import dev.porthole.tools.Describe;
import dev.porthole.tools.JsonTrees;
import dev.porthole.tools.ToolDefinitions;
import io.modelcontextprotocol.modern.McpException;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.modelcontextprotocol.modern.server.McpFeature;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.netty.util.concurrent.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/** Lists and calls the tools. Every call, even of a tool that does not exist, passes through the gateway. */
final class ToolFeature implements McpFeature {
    private static final Logger LOG = LoggerFactory.getLogger(ToolFeature.class);

    private final Map<String, Tool> queries = new LinkedHashMap<>();
    private final Calls calls;
    private final PageLimits pages;

    ToolFeature(Calls calls, PageLimits pages) {
        this.calls = calls;
        this.pages = pages;
        for (Tool tool : Tool.values()) {
            queries.put(tool.label(), tool);
        }
    }

    @Override
    public Set<String> methods() {
        return Set.of("tools/list", "tools/call");
    }

    @Override
    public Mono<McpAsyncResponse<PlainResult>> handle(McpRequestContext request, Object params) {
        CallContext call = CallContext.of(request);
        if (request.method().equals("tools/list")) {
            return PlainResult.uncacheable(
                            object("tools", ToolDefinitions.of(call.access().role(), pages)))
                    .now();
        }
        String name = request.primitiveName();
        if (name == null) {
            throw McpException.invalidParams("params.name must be the name of a tool");
        }
        Object sent = JsonTrees.members(params).get("arguments");
        if (sent != null && !(sent instanceof Map)) {
            throw McpException.invalidParams("params.arguments must be an object");
        }
        Map<String, Object> arguments = JsonTrees.members(sent);
        Tool tool = queries.get(name);
        if (tool == null && !name.equals(Describe.NAME)) {
            return unknownTool(name, arguments, call);
        }
        Future<Page> answer = tool != null
                ? calls.query(call.access(), tool, arguments, call.loop())
                : calls.read(
                        call.access(),
                        Describe.NAME,
                        arguments,
                        () -> Describe.answer(arguments, call.access().role(), pages.maxBytes()),
                        call.loop());
        return PlainResult.await(answer, page -> text(page, null), ToolFeature::toolError);
    }

    private Mono<McpAsyncResponse<PlainResult>> unknownTool(
            String name, Map<String, Object> arguments, CallContext call) {
        Refusal refusal = new Refusal(
                "name",
                "Unknown tool " + Names.quote(name) + ". The tools are " + String.join(", ", queries.keySet()) + " and "
                        + Describe.NAME + ".");
        Future<Page> audited = calls.read(
                call.access(),
                "unknown",
                arguments,
                () -> {
                    throw refusal;
                },
                call.loop());
        return PlainResult.await(audited, page -> text(page, null), failure -> {
            throw McpException.invalidParams(refusal.reason());
        });
    }

    private static PlainResult toolError(Throwable failure) {
        Map<String, Object> error;
        if (failure instanceof Refusal refusal) {
            error = object("error", refusal.reason(), "path", refusal.path());
        } else if (failure instanceof CallFailure callFailure) {
            error = object("error", callFailure.reason());
        } else {
            LOG.error("A tool call failed unexpectedly", failure);
            error = object("error", "Porthole failed unexpectedly. Its log has the cause.");
        }
        return text(new Page(JsonTrees.toBytes(error), 0), true);
    }

    private static PlainResult text(Page page, @Nullable Boolean isError) {
        return PlainResult.of(object("content", List.of(object("type", "text", "text", page)), "isError", isError));
    }
}

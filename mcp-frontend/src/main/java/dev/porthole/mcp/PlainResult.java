package dev.porthole.mcp;

import dev.porthole.command.Page;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.netty.util.concurrent.Future;
import java.util.Map;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/** A result that is already a tree. The SDK's own result types hold text as strings, which would copy each page twice. */
record PlainResult(Map<String, Object> tree) implements McpSchema.Result {
    static PlainResult of(Map<String, Object> tree) {
        tree.put("resultType", McpSchema.ResultType.COMPLETE);
        return new PlainResult(tree);
    }

    /** Each caller has a view of their own, and a reload can change it at any time. */
    static PlainResult uncacheable(Map<String, Object> tree) {
        tree.put("ttlMs", 0);
        tree.put("cacheScope", "private");
        return of(tree);
    }

    /** The result of a call, which stops when its subscriber cancels. {@code failed} may throw a protocol error. */
    static Mono<McpAsyncResponse<PlainResult>> await(
            Future<Page> call, Function<Page, PlainResult> answered, Function<Throwable, PlainResult> failed) {
        return Mono.create(sink -> {
            sink.onCancel(() -> call.cancel(false));
            call.addListener(done -> {
                if (call.isCancelled()) {
                    sink.success();
                    return;
                }
                try {
                    sink.success(McpAsyncResponse.result(
                            call.isSuccess() ? answered.apply(call.getNow()) : failed.apply(call.cause())));
                } catch (RuntimeException e) {
                    sink.error(e);
                }
            });
        });
    }

    Mono<McpAsyncResponse<PlainResult>> now() {
        return Mono.just(McpAsyncResponse.result(this));
    }

    @Override
    public String resultType() {
        return McpSchema.ResultType.COMPLETE;
    }

    @Override
    public Map<String, Object> meta() {
        return Map.of();
    }
}

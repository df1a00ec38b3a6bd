package dev.porthole.gateway;

import dev.porthole.command.Page;
import dev.porthole.command.Tool;
import dev.porthole.proxy.Proxy;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.util.Map;
import java.util.function.Supplier;

/** Takes every call past its limits, the proxy and the audit trail. */
public final class Calls {
    final Proxy proxy;
    final CallerLimits limits;
    final Recorder recorder;

    Calls(Proxy proxy, CallerLimits limits, Recorder recorder) {
        this.proxy = proxy;
        this.limits = limits;
        this.recorder = recorder;
    }

    /** Call it on {@code loop}. The future fails only with a Refusal or a CallFailure, and can be cancelled. */
    public Future<Page> query(Access access, Tool tool, Map<String, ?> arguments, EventLoop loop) {
        return new ToolCall(this, access, tool.label(), arguments, loop).query(tool);
    }

    /**
     * As {@link #query}, for an answer that comes from the policy alone.
     *
     * @param operation a fixed word, never the caller's, since it labels a metric
     */
    public Future<Page> read(
            Access access, String operation, Map<String, ?> arguments, Supplier<Page> answer, EventLoop loop) {
        return new ToolCall(this, access, operation, arguments, loop).read(answer);
    }
}

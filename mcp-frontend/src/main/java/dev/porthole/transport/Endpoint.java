package dev.porthole.transport;

import dev.porthole.gateway.Gateway;
import dev.porthole.mcp.Dispatcher;
import io.netty.channel.EventLoop;

/**
 * What all HTTP connections share.
 *
 * @param largeCalls where large calls are parsed and checked, so that they hold up no socket
 * @param scheme {@code http://} or {@code https://}
 */
record Endpoint(
        Dispatcher dispatcher,
        Gateway gateway,
        HostRules hosts,
        CancellableCalls cancellable,
        EventLoop largeCalls,
        String scheme,
        int maxBodyBytes) {
    static final String PATH = "/mcp";
}

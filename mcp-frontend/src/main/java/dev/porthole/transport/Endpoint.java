package dev.porthole.transport;

import dev.porthole.gateway.Gateway;

/**
 * What all HTTP connections share.
 *
 * @param scheme {@code http://} or {@code https://}
 */
record Endpoint(
        Dispatcher dispatcher,
        Gateway gateway,
        HostRules hosts,
        CancellableCalls cancellable,
        MessageMemory memory,
        String scheme,
        int maxBodyBytes) {
    static final String PATH = "/mcp";
}

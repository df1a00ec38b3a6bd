package dev.porthole.gateway;

import dev.porthole.environment.Environment;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The variables of identity, audit, limits and the admin port. */
public final class GatewaySettings {
    static final String AUDIT_PATH = "MCP_AUDIT_PATH";
    static final String ADMIN_PORT = "MCP_ADMIN_PORT";

    private static final String AUDIT_ENABLED = "MCP_AUDIT_ENABLED";
    private static final String ADMIN_HOST = "MCP_ADMIN_HOST";

    private enum Switch {
        TRUE,
        FALSE
    }

    final boolean http;
    final IdentitySettings identity;
    final boolean audit;
    final @Nullable Path auditPath;
    final OptionalLong callsPerMinute;
    final OptionalLong rowsPerHour;
    final int narrowestShare;
    final @Nullable InetSocketAddress admin;

    /** Notes its mistakes in the environment, which the caller then verifies. */
    public GatewaySettings(Environment environment, boolean http) {
        this.http = http;
        identity = IdentitySettings.read(environment, http);
        audit = environment.choice(AUDIT_ENABLED, Switch.TRUE) == Switch.TRUE;
        auditPath = environment.path(AUDIT_PATH);
        if (auditPath != null && !audit) {
            environment.reject(AUDIT_PATH, "has no effect while " + AUDIT_ENABLED + " is false");
        }
        if (!http && Path.of("/dev/stdout").equals(auditPath)) {
            environment.reject(AUDIT_PATH, "cannot be stdout, which carries the protocol on stdio");
        }
        callsPerMinute = environment.number("MCP_RATE_LIMIT_PER_MINUTE", 1, Integer.MAX_VALUE);
        rowsPerHour = environment.number("MCP_ROW_LIMIT_PER_HOUR", 1, Integer.MAX_VALUE);
        narrowestShare = environment.integer("MCP_MIN_POOL_SHARE", 2, 1, 10_000);
        admin = adminAddress(environment);
    }

    /** All interfaces by default, since a kubelet probes the pod's address and not its loopback. */
    private static @Nullable InetSocketAddress adminAddress(Environment environment) {
        OptionalLong port = environment.number(ADMIN_PORT, 1, 65535);
        if (port.isEmpty()) {
            return null;
        }
        String host = environment.text(ADMIN_HOST);
        InetSocketAddress address = new InetSocketAddress(host == null ? "0.0.0.0" : host, (int) port.getAsLong());
        if (address.isUnresolved()) {
            environment.reject(ADMIN_HOST, "is not an address or a known host name");
        }
        return address;
    }
}

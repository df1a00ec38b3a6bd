package dev.porthole.transport;

import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How to listen.
 *
 * @param allowedHosts each a name, for any port, or a name and a port; empty for the default
 */
public record HttpSettings(
        String host,
        int port,
        Set<String> allowedHosts,
        @Nullable Tls tls) {
    /** PEM files. */
    public record Tls(Path certificate, Path key, @Nullable String keyPassword) {
        public static final String CERTIFICATE = "MCP_HTTP_TLS_CERT_PATH";
        public static final String KEY = "MCP_HTTP_TLS_KEY_PATH";
        public static final String PASSWORD = "MCP_HTTP_TLS_KEY_PASSWORD";

        @Override
        public String toString() {
            return "Tls[" + certificate + ", " + key + "]";
        }
    }
}

package dev.porthole.cli;

import static dev.porthole.transport.HttpSettings.Tls.CERTIFICATE;
import static dev.porthole.transport.HttpSettings.Tls.KEY;
import static dev.porthole.transport.HttpSettings.Tls.PASSWORD;

import dev.porthole.command.PageLimits;
import dev.porthole.environment.Environment;
import dev.porthole.logging.LogLevel;
import dev.porthole.proxy.ProxySettings;
import dev.porthole.transport.HostRules;
import dev.porthole.transport.HttpSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the connection, the pages and the transport. Mistakes are left in the {@link Environment}, to be
 * reported with those of the gateway's settings.
 *
 * @param http null for stdio
 */
record Settings(
        ProxySettings proxy,
        @Nullable Path uriFile,
        Set<String> allowedDatabases,
        @Nullable Path policyPath,
        @Nullable HttpSettings http,
        int maxMessageBytes,
        LogLevel logLevel) {
    static final String URI = "MONGODB_URI";
    static final String URI_FILE = URI + "_FILE";

    private static final String DATABASES = "MONGODB_ALLOWED_DATABASES";
    private static final String DEFAULT_PAGE = "MCP_DEFAULT_PAGE_SIZE";
    private static final String HOSTS = "MCP_HTTP_ALLOWED_HOSTS";

    /** Leaves room to add to any amount, and for a reply's escapes, within an int. */
    private static final int CEILING = 1 << 29;

    private enum TransportKind {
        STDIO,
        HTTP
    }

    static Settings read(Environment environment) {
        if (!environment.hasSecret(URI)) {
            environment.reject(URI, "is required (or " + URI_FILE + "), such as mongodb://localhost:27017");
        }
        return readOffline(environment);
    }

    /** For commands that never connect. */
    static Settings readOffline(Environment environment) {
        String uri = environment.secret(URI);
        if (uri != null && !uri.startsWith("mongodb://") && !uri.startsWith("mongodb+srv://")) {
            environment.reject(URI, "must start with mongodb:// or mongodb+srv://");
        }
        if (environment.text(DATABASES) == null) {
            environment.reject(DATABASES, "is required: the databases that a policy may expose, separated by commas");
        }
        ProxySettings proxy = new ProxySettings(
                Objects.requireNonNullElse(uri, ""),
                Duration.ofMillis(amount(environment, "MONGODB_CONNECT_TIMEOUT_MS", 5_000)),
                Duration.ofMillis(amount(environment, "MONGODB_QUERY_TIMEOUT_MS", 10_000)),
                pages(environment));
        boolean http = environment.choice("MCP_TRANSPORT", TransportKind.STDIO) == TransportKind.HTTP;
        HttpSettings listener = listener(environment);
        return new Settings(
                proxy,
                environment.path(URI_FILE),
                environment.list(DATABASES),
                environment.path("MCP_CONFIG_PATH"),
                http ? listener : null,
                amount(environment, "MCP_HTTP_MAX_BODY_BYTES", 1_048_576),
                environment.choice("LOG_LEVEL", LogLevel.INFO));
    }

    private static PageLimits pages(Environment environment) {
        int maxRows = amount(environment, "MCP_MAX_PAGE_SIZE", 200);
        int defaultRows = amount(environment, DEFAULT_PAGE, Math.min(50, maxRows));
        if (defaultRows > maxRows) {
            environment.reject(DEFAULT_PAGE, "must not be larger than MCP_MAX_PAGE_SIZE, which is " + maxRows);
        }
        return new PageLimits(defaultRows, maxRows, amount(environment, "MCP_MAX_RESPONSE_BYTES", 262_144));
    }

    private static HttpSettings listener(Environment environment) {
        Set<String> hosts = environment.list(HOSTS);
        if (!hosts.stream().allMatch(HostRules::isAuthority)) {
            environment.reject(HOSTS, "each entry must be a name or name:port, with no scheme, path or wildcard");
        }
        return new HttpSettings(
                Objects.requireNonNullElse(environment.text("MCP_HTTP_HOST"), "127.0.0.1"),
                environment.integer("MCP_HTTP_PORT", 3000, 1, 65_535),
                hosts,
                tls(environment));
    }

    private static HttpSettings.@Nullable Tls tls(Environment environment) {
        Path certificate = environment.path(CERTIFICATE);
        Path key = environment.path(KEY);
        String password = environment.secret(PASSWORD);
        if (certificate != null && key != null) {
            return new HttpSettings.Tls(certificate, key, password);
        }
        if (certificate != null || key != null || password != null) {
            environment.reject(certificate == null ? CERTIFICATE : KEY, "is required, as another TLS setting is set");
        }
        return null;
    }

    /** A huge number is how people write "no limit", so it is lowered rather than refused. */
    private static int amount(Environment environment, String name, int fallback) {
        return (int) Math.min(environment.number(name, 1, Long.MAX_VALUE).orElse(fallback), CEILING);
    }
}

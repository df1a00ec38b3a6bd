package dev.porthole.cluster;

import static dev.porthole.cluster.UriOptions.ESCAPE;
import static dev.porthole.cluster.UriOptions.require;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.mongodb.AuthenticationMechanism;
import com.mongodb.ConnectionString;
import com.mongodb.MongoCredential;
import com.mongodb.MongoException;
import com.mongodb.ReadConcern;
import com.mongodb.ReadPreference;
import com.mongodb.ServerAddress;
import com.mongodb.TaggableReadPreference;
import dev.porthole.wire.ConnectionSettings;
import dev.porthole.wire.Tls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A checked connection string, with the default of each option. No error of its making holds a secret. */
final class ClusterUri {
    static final int MIN_HEARTBEAT_MS = 500;
    private static final Pattern ESCAPED_CREDENTIALS =
            Pattern.compile("(?:[^%:@]++|%\\p{XDigit}{2})++(?::(?:[^%:@]++|%\\p{XDigit}{2})*+)?");

    private final String withoutOptions;
    private final UriOptions options;
    private final List<String> txtRecords;
    private final ConnectionString parsed;

    static ClusterUri parse(String uri) {
        String text = uri.strip();
        require(
                text.startsWith("mongodb://") || text.startsWith("mongodb+srv://"),
                "it must start with mongodb:// or mongodb+srv://");
        int question = text.indexOf('?');
        String head = question < 0 ? text : text.substring(0, question);
        String query = question < 0 ? "" : text.substring(question + 1);
        String location = head.substring(head.indexOf("//") + 2);
        int slash = location.indexOf('/');
        int at = location.lastIndexOf('@');
        // A password that is cut at one of these would be taken for a host or an option, and quoted as one.
        require(at < 0 || slash < 0 || at < slash, ESCAPE);
        require(at < 0 || ESCAPED_CREDENTIALS.matcher(location.substring(0, at)).matches(), ESCAPE);
        return new ClusterUri(slash < 0 ? head + "/" : head, new UriOptions(query), List.of());
    }

    private ClusterUri(String withoutOptions, UriOptions options, List<String> txtRecords) {
        this.withoutOptions = withoutOptions;
        this.options = options;
        this.txtRecords = txtRecords;
        try {
            parsed = new ConnectionString(withoutOptions + "?" + options.delegated(), (name, type) -> txtRecords);
        } catch (IllegalArgumentException | UnsupportedOperationException | MongoException invalid) {
            // The parser's own message names the fault and not the value. Its cause may quote the value.
            throw new IllegalArgumentException(invalid.getMessage());
        }
        check();
    }

    private void check() {
        require(parsed.getHosts().stream().noneMatch(host -> host.endsWith(".sock")), "Unix sockets are not supported");
        require(heartbeatMs() >= MIN_HEARTBEAT_MS, "heartbeatFrequencyMS must be at least " + MIN_HEARTBEAT_MS);
        require(maxPoolSize() > 0, "maxPoolSize must be at least 1: Porthole's pool is always bounded");
        require(minPoolSize() >= 0 && minPoolSize() <= maxPoolSize(), "minPoolSize must be from 0 to maxPoolSize");
        require(maxConnecting() > 0, "maxConnecting must be at least 1");
        require(maxIdleMs() >= 0 && localThresholdMs() >= 0, "maxIdleTimeMS and localThresholdMS cannot be negative");
        require(applicationName().getBytes(UTF_8).length <= 128, "appName must be at most 128 bytes long");
        if (readPreference() instanceof TaggableReadPreference preference) {
            Long staleness = preference.getMaxStaleness(TimeUnit.MILLISECONDS);
            require(
                    staleness == null || staleness >= Math.max(90_000, heartbeatMs() + 10_000),
                    "maxStalenessSeconds must be at least 90, and 10 s more than heartbeatFrequencyMS");
        }
        MongoCredential credential = parsed.getCredential();
        if (credential != null && credential.getAuthenticationMechanism() == AuthenticationMechanism.MONGODB_X509) {
            require(options.hasClientCertificate(), "authMechanism MONGODB-X509 needs tlsCertificateKeyFile");
        }
    }

    /** The same string with the options of its host's TXT record, over which its own prevail. */
    ClusterUri withTxtRecords(List<String> records) {
        return new ClusterUri(withoutOptions, options, records);
    }

    UriOptions options() {
        return options;
    }

    boolean usesTls() {
        return options.usesTls(isSrv());
    }

    ConnectionSettings connectionSettings(
            Duration timeout, List<String> compressors, @Nullable Tls tls, @Nullable MongoCredential credential) {
        return new ConnectionSettings(
                timeout, applicationName(), isLoadBalanced(), compressors, options.zlibLevel(), tls, credential);
    }

    @Nullable
    MongoCredential credential() {
        return parsed.getCredential();
    }

    /** The login under the TXT record that was looked up for {@code resolved}, which may name its authSource. */
    @Nullable
    MongoCredential credentialAmid(ClusterUri resolved) {
        return (resolved.txtRecords.isEmpty() ? this : withTxtRecords(resolved.txtRecords)).credential();
    }

    boolean differsOnlyInSecrets(ClusterUri other) {
        return isSrv() == other.isSrv()
                && hosts().equals(other.hosts())
                && options.withoutSecrets().equals(other.options.withoutSecrets());
    }

    String applicationName() {
        return requireNonNullElse(parsed.getApplicationName(), "porthole");
    }

    boolean isSrv() {
        return parsed.isSrvProtocol();
    }

    List<ServerAddress> hosts() {
        return parsed.getHosts().stream().map(ServerAddress::new).toList();
    }

    String srvServiceName() {
        return requireNonNullElse(parsed.getSrvServiceName(), "mongodb");
    }

    /** Zero for no limit. */
    int srvMaxHosts() {
        return requireNonNullElse(parsed.getSrvMaxHosts(), 0);
    }

    @Nullable
    String replicaSet() {
        return parsed.getRequiredReplicaSetName();
    }

    boolean isDirect() {
        return Boolean.TRUE.equals(parsed.isDirectConnection());
    }

    boolean isLoadBalanced() {
        return Boolean.TRUE.equals(parsed.isLoadBalanced());
    }

    boolean retriesReads() {
        return requireNonNullElse(parsed.getRetryReads(), true);
    }

    ReadPreference readPreference() {
        return requireNonNullElse(parsed.getReadPreference(), ReadPreference.primary());
    }

    @Nullable
    ReadConcern readConcern() {
        return parsed.getReadConcern();
    }

    int heartbeatMs() {
        return requireNonNullElse(parsed.getHeartbeatFrequency(), 10_000);
    }

    int localThresholdMs() {
        return requireNonNullElse(parsed.getLocalThreshold(), 15);
    }

    int maxPoolSize() {
        return requireNonNullElse(parsed.getMaxConnectionPoolSize(), 100);
    }

    int minPoolSize() {
        return requireNonNullElse(parsed.getMinConnectionPoolSize(), 0);
    }

    int maxConnecting() {
        return requireNonNullElse(parsed.getMaxConnecting(), 2);
    }

    /** Zero for no limit. */
    int maxIdleMs() {
        return requireNonNullElse(parsed.getMaxConnectionIdleTime(), 0);
    }
}

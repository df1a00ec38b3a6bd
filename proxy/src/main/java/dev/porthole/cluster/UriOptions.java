package dev.porthole.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.wire.Compressor;
import dev.porthole.wire.Tls;
import dev.porthole.wire.TlsFiles;
import dev.porthole.wire.TlsFiles.PemFile;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts a connection string's options: those the driver's parser reads, those read here, and those not honoured. */
final class UriOptions {
    static final String ESCAPE = "the characters : / ? @ % in a user name or password must be percent-encoded";

    private static final Set<String> DELEGATED = names("appName authMechanism authSource heartbeatFrequencyMS"
            + " localThresholdMS maxConnecting maxIdleTimeMS maxPoolSize maxStalenessSeconds minPoolSize"
            + " readConcernLevel readPreference readPreferenceTags replicaSet srvMaxHosts srvServiceName");

    /** The driver's parser passes over a misspelt value of these with a warning. */
    private static final Set<String> DELEGATED_FLAGS = names("directConnection loadBalanced retryReads");

    private static final Set<String> TLS_FILES = names("tlsCAFile tlsCertificateKeyFile tlsCertificateKeyFilePassword");
    private static final Set<String> OWN = names("compressors zlibCompressionLevel tls ssl tlsInsecure"
            + " tlsAllowInvalidCertificates tlsAllowInvalidHostnames");

    /** Revocation is not checked, so these are honoured when true and refused when false. */
    private static final Set<String> REVOCATION =
            names("tlsDisableOCSPEndpointCheck tlsDisableCertificateRevocationCheck");

    private static final List<List<String>> EXCLUSIVE = List.of(
            List.of("tlsInsecure", "tlsAllowInvalidHostnames"),
            List.of(
                    "tlsInsecure",
                    "tlsAllowInvalidCertificates",
                    "tlsDisableOCSPEndpointCheck",
                    "tlsDisableCertificateRevocationCheck"));

    private static final Set<String> FOR_WRITES = names("w wTimeoutMS journal retryWrites");
    private static final List<String> SECURITY_PREFIXES =
            List.of("tls", "ssl", "auth", "proxy", "gssapi", "autoencryption", "kms");
    private static final Set<String> MECHANISMS = Set.of("SCRAM-SHA-256", "SCRAM-SHA-1", "MONGODB-X509");

    private final Map<String, String> values = new HashMap<>();
    private final StringJoiner delegated = new StringJoiner("&");
    private final List<String> warnings = new ArrayList<>();

    UriOptions(String query) {
        String[] pairs = query.split("&", -1);
        for (String pair : pairs) {
            // The end of a password with a bare question mark lands here, and must not be quoted as options.
            require(pair.indexOf('@') < 0 || isKnown(pair.split("=", -1)[0].toLowerCase(Locale.ROOT)), ESCAPE);
        }
        for (String pair : pairs) {
            int equals = pair.indexOf('=');
            if (equals > 0) {
                add(pair.substring(0, equals), pair.substring(equals + 1));
            } else if (!pair.isEmpty()) {
                throw new IllegalArgumentException("every option must be written as name=value");
            }
        }
        for (List<String> exclusive : EXCLUSIVE) {
            List<String> given =
                    exclusive.stream().filter(name -> text(name) != null).toList();
            require(given.size() <= 1, String.join(" and ", given) + " cannot be combined");
            given.forEach(this::flag);
        }
        String level = text("zlibCompressionLevel");
        require(level == null || level.matches("-1|[0-9]"), "zlibCompressionLevel must be from -1 to 9");
        require(
                text("tls") == null || text("ssl") == null || flag("tls") == flag("ssl"),
                "the options tls and ssl disagree");
    }

    private void add(String name, String encoded) {
        String key = name.toLowerCase(Locale.ROOT);
        String value = decode(name, encoded);
        String earlier = values.put(key, value);
        boolean guardsSecurity = SECURITY_PREFIXES.stream().anyMatch(key::startsWith);
        if (earlier != null && !key.equals("readpreferencetags")) {
            require(!guardsSecurity || earlier.equals(value), name + " is given twice");
            warnings.add("the option " + name + " is given twice, and the last counts");
        }
        if (key.equals("authmechanism") && value.equals("DEFAULT")) {
            return;
        }
        if (key.equals("authmechanism")) {
            require(
                    MECHANISMS.contains(value),
                    "authMechanism " + value + " is not supported: use SCRAM-SHA-256, SCRAM-SHA-1 or MONGODB-X509");
        }
        if (DELEGATED.contains(key)) {
            delegated.add(name + "=" + encoded);
        } else if (DELEGATED_FLAGS.contains(key)) {
            delegated.add(name + "=" + flag(name));
        } else if (REVOCATION.contains(key)) {
            require(flag(name), name + "=false is not supported: Porthole does not check for revoked certificates");
        } else if (!isKnown(key)) {
            require(!guardsSecurity, "the security option " + name + " is not supported");
            warnings.add("the option " + name + " has no effect");
        }
    }

    private static boolean isKnown(String key) {
        return DELEGATED.contains(key) || OWN.contains(key) || TLS_FILES.contains(key) || FOR_WRITES.contains(key);
    }

    String delegated() {
        return delegated.toString();
    }

    List<String> warnings() {
        return warnings;
    }

    List<String> compressors() {
        String listed = text("compressors");
        List<String> usable = new ArrayList<>();
        for (String name : listed == null ? new String[0] : listed.split(",", -1)) {
            if (Compressor.NAMES.contains(name)) {
                usable.add(name);
            } else {
                warnings.add("the compressor " + name + " is not supported, and is not offered: use snappy or zlib");
            }
        }
        return usable;
    }

    int zlibLevel() {
        String level = text("zlibCompressionLevel");
        return level == null || level.equals("-1") ? 6 : Integer.parseInt(level);
    }

    boolean hasClientCertificate() {
        return text("tlsCertificateKeyFile") != null;
    }

    /** Naming a certificate asks for TLS, so that a forgotten {@code tls=true} never means plain text. */
    boolean usesTls(boolean byDefault) {
        boolean hasFiles = TLS_FILES.stream().anyMatch(values::containsKey);
        if (text("tls") == null && text("ssl") == null) {
            return byDefault || hasFiles;
        }
        boolean enabled = flag("tls") || flag("ssl");
        require(enabled || !hasFiles, "tlsCAFile and tlsCertificateKeyFile cannot be combined with tls=false");
        return enabled;
    }

    TlsFiles readTlsFiles() {
        return new TlsFiles(file("tlsCAFile"), file("tlsCertificateKeyFile"), text("tlsCertificateKeyFilePassword"));
    }

    private @Nullable PemFile file(String name) {
        String path = text(name);
        return path == null ? null : PemFile.read(path);
    }

    /** The checks are those of these options, whichever string named the files. */
    Tls loadTls(TlsFiles files) {
        require(
                files.keyPassword() == null || files.identity() != null,
                "tlsCertificateKeyFilePassword needs tlsCertificateKeyFile");
        return new Tls(files, checksCertificate(), checksHostName());
    }

    boolean checksIdentity() {
        return checksCertificate() && checksHostName();
    }

    private boolean checksCertificate() {
        return !flag("tlsInsecure") && !flag("tlsAllowInvalidCertificates");
    }

    private boolean checksHostName() {
        return !flag("tlsAllowInvalidHostnames");
    }

    /** All but the options of the login and the PEM files. */
    Map<String, String> withoutSecrets() {
        Map<String, String> others = new HashMap<>(values);
        others.keySet().removeAll(TLS_FILES);
        others.keySet().removeAll(names("authMechanism authSource"));
        return others;
    }

    @Nullable
    String text(String name) {
        return values.get(name.toLowerCase(Locale.ROOT));
    }

    boolean flag(String name) {
        String value = text(name);
        require(
                value == null || Stream.of("true", "false").anyMatch(value::equalsIgnoreCase),
                name + " must be true or false");
        return Boolean.parseBoolean(value);
    }

    private static String decode(String name, String encoded) {
        try {
            return URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException malformed) {
            throw new IllegalArgumentException("a % in the value of " + name + " must be written as %25");
        }
    }

    private static Set<String> names(String spaced) {
        return Set.copyOf(Arrays.asList(spaced.toLowerCase(Locale.ROOT).split(" ", -1)));
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}

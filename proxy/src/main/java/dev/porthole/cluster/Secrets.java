package dev.porthole.cluster;

import static dev.porthole.cluster.UriOptions.require;

import com.mongodb.MongoCredential;
import dev.porthole.wire.Connector;
import dev.porthole.wire.Tls;
import dev.porthole.wire.TlsFiles;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a connector of the login and the PEM files as they are now. All else is of the first connection string. */
final class Secrets {
    private static final Logger LOG = LoggerFactory.getLogger(Secrets.class);

    private final ClusterUri first;
    private final Duration timeout;
    private final LongAdder gateRefusals;
    private final List<String> compressors;
    private ClusterUri latest;
    private boolean uriChanged;

    /** The first string with the options of its TXT record; null until that has been looked up. */
    private @Nullable ClusterUri resolved;

    private @Nullable MongoCredential credential;
    private @Nullable TlsFiles files;
    private @Nullable Tls tls;

    /** The files at the last look, usable or not. */
    private @Nullable TlsFiles seen;

    /** Throws IllegalArgumentException for a PEM file that cannot be used. */
    Secrets(ClusterUri uri, Duration timeout, LongAdder gateRefusals) {
        this.timeout = timeout;
        this.gateRefusals = gateRefusals;
        first = uri;
        latest = uri;
        compressors = uri.options().compressors();
        if (uri.usesTls()) {
            files = uri.options().readTlsFiles();
            seen = files;
            tls = uri.options().loadTls(files);
        }
    }

    synchronized Connector start(ClusterUri withTxtRecord) {
        resolved = withTxtRecord;
        credential = withTxtRecord.credential();
        return connector(withTxtRecord);
    }

    /** Throws IllegalArgumentException for a string that is not to be used, with a reason that quotes none of it. */
    synchronized void replaceUri(String text) {
        ClusterUri uri;
        try {
            uri = ClusterUri.parse(text);
        } catch (IllegalArgumentException invalid) {
            // In a string that was cut short, part of the password can stand where the parser expects a host.
            throw new IllegalArgumentException("it is not a valid connection string; `porthole check` tells why");
        }
        require(
                !Collections.disjoint(uri.hosts(), first.hosts()),
                "it names none of the hosts that Porthole started with, and another deployment takes a restart");
        // A connection with no login is always accepted, and can read nothing.
        require(uri.credential() != null || first.credential() == null, "it has no login");
        if (!uri.differsOnlyInSecrets(first)) {
            LOG.warn("MONGODB_URI: only its login and PEM files are taken; the other changes need a restart");
        }
        latest = uri;
        uriChanged = true;
    }

    /** Reads the PEM files. Null unless they, or the login, have changed into something usable. */
    synchronized @Nullable Connector changed() {
        ClusterUri base = resolved;
        if (base == null) {
            return null;
        }
        boolean newFiles = tls != null && reloadFiles();
        boolean newLogin = uriChanged && reloadLogin(base);
        return newFiles || newLogin ? connector(base) : null;
    }

    private boolean reloadLogin(ClusterUri base) {
        uriChanged = false;
        MongoCredential former = credential;
        try {
            credential = latest.credentialAmid(base);
        } catch (IllegalArgumentException conflict) {
            LOG.error("MONGODB_URI: the last good login stays in use, as the new string contradicts its TXT record");
        }
        return !Objects.equals(former, credential);
    }

    private boolean reloadFiles() {
        TlsFiles found = latest.options().readTlsFiles();
        if (found.equals(seen)) {
            return false;
        }
        seen = found;
        if (found.equals(files)) {
            return false;
        }
        try {
            tls = first.options().loadTls(found);
        } catch (IllegalArgumentException unusable) {
            LOG.error("The last good PEM files for MongoDB stay in use: {}", unusable.getMessage());
            return false;
        }
        files = found;
        return true;
    }

    private Connector connector(ClusterUri base) {
        return new Connector(base.connectionSettings(timeout, compressors, tls, credential), gateRefusals);
    }
}

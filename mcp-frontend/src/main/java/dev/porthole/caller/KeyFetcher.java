package dev.porthole.caller;

import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.porthole.pem.Pem;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** Fetches an issuer's keys, blocking. Its files are read anew each time, since Kubernetes rotates them. */
final class KeyFetcher {
    private static final int TIMEOUT_MILLIS = 3000;
    private static final int MAX_BYTES = 1 << 20;

    private final Issuer issuer;

    KeyFetcher(Issuer issuer) {
        this.issuer = issuer;
    }

    JWKSet fetch() throws IOException, ParseException {
        URI url = issuer.keysUrl() == null ? discover() : issuer.keysUrl();
        return JWKSet.parse(get(url));
    }

    /** Tries the place of OpenID Connect, then that of RFC 8414. */
    private URI discover() throws IOException {
        URI base = URI.create(issuer.name().replaceFirst("/$", ""));
        List<String> failures = new ArrayList<>();
        for (String path : new LinkedHashSet<>(List.of(
                base.getRawPath() + "/.well-known/openid-configuration",
                "/.well-known/oauth-authorization-server" + base.getRawPath()))) {
            URI url = base.resolve(path);
            try {
                return keysUrlIn(JSONObjectUtils.parse(get(url)));
            } catch (IOException | ParseException e) {
                failures.add(url + ": " + e);
            }
        }
        throw new IOException("discovery failed: " + String.join("; ", failures));
    }

    private URI keysUrlIn(Map<String, Object> document) throws IOException {
        if (!issuer.name().equals(document.get("issuer"))) {
            throw new IOException("its issuer is not exactly MCP_AUTH_ISSUER");
        }
        try {
            return Issuer.secureUrl(String.valueOf(document.get("jwks_uri")));
        } catch (IllegalArgumentException e) {
            throw new IOException("its jwks_uri " + e.getMessage(), e);
        }
    }

    private String get(URI url) throws IOException {
        SSLSocketFactory sockets = issuer.authorities() == null ? null : trusting(issuer.authorities());
        DefaultResourceRetriever retriever =
                new DefaultResourceRetriever(TIMEOUT_MILLIS, TIMEOUT_MILLIS, MAX_BYTES, true, sockets) {
                    @Override
                    protected HttpURLConnection openHTTPConnection(URL target) throws IOException {
                        HttpURLConnection connection = super.openHTTPConnection(target);
                        // A redirect could lead the bearer token, or the trust, to a host that nobody named.
                        connection.setInstanceFollowRedirects(false);
                        return connection;
                    }
                };
        Map<String, List<String>> headers = new HashMap<>();
        headers.put("Accept", List.of("application/json, application/jwk-set+json"));
        if (issuer.bearerToken() != null) {
            headers.put("Authorization", List.of("Bearer " + bearerToken(issuer.bearerToken())));
        }
        retriever.setHeaders(headers);
        return retriever.retrieveResource(url.toURL()).getContent();
    }

    static String bearerToken(Path file) throws IOException {
        String token = Files.readString(file).strip();
        // The JDK's own complaint about a bad header would quote it.
        if (!token.matches("\\p{Graph}+")) {
            throw new IOException("the token file must hold one token and nothing else");
        }
        return token;
    }

    static SSLSocketFactory trusting(Path authorities) throws IOException {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : Pem.certificates(Files.readAllBytes(authorities))) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }

            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException("the CA file does not hold PEM certificates", e);
        }
    }
}

package dev.porthole.caller;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.porthole.command.Names;
import dev.porthole.pem.Pem;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.text.ParseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches an issuer's keys, blocking. Its files are read anew each time, since Kubernetes rotates them. */
final class KeyFetcher {
    private static final Logger LOG = LoggerFactory.getLogger(KeyFetcher.class);

    /** For a whole request, from the name's look-up to the last byte. */
    static final Duration DEADLINE = Duration.ofSeconds(5);

    private static final int MAX_BYTES = 1 << 20;

    private final Issuer issuer;

    private final Duration deadline;
    private @Nullable HttpClient client;
    private byte @Nullable [] clientAuthorities;
    private List<String> skipped = List.of();

    KeyFetcher(Issuer issuer, Duration deadline) {
        this.issuer = issuer;
        this.deadline = deadline;
    }

    JWKSet fetch() throws IOException, ParseException {
        URI url = issuer.keysUrl() == null ? discover() : issuer.keysUrl();
        List<Object> listed = JSONObjectUtils.getJSONArray(JSONObjectUtils.parse(get(url)), "keys");
        if (listed == null) {
            throw new IOException("its key set has no \"keys\"");
        }
        return usable(listed);
    }

    /** RFC 7517 has a reader pass over the keys that it does not understand. */
    private JWKSet usable(List<Object> listed) {
        List<JWK> keys = new ArrayList<>();
        List<String> faults = new ArrayList<>();
        for (Object key : listed) {
            try {
                keys.add(JWK.parse(JSONObjectUtils.getJSONObject(Collections.singletonMap("key", key), "key")));
            } catch (ParseException | RuntimeException e) {
                faults.add("key " + (keys.size() + faults.size() + 1) + ": "
                        + Names.shorten(String.valueOf(e.getMessage())));
            }
        }
        if (!faults.isEmpty() && !faults.equals(skipped)) {
            LOG.warn("Passing over {} of the issuer's keys, such as {}", faults.size(), faults.get(0));
        }
        skipped = faults;
        return new JWKSet(keys);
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
        HttpRequest.Builder request =
                HttpRequest.newBuilder(url).header("Accept", "application/json, application/jwk-set+json");
        if (issuer.bearerToken() != null) {
            request.header("Authorization", "Bearer " + bearerToken(issuer.bearerToken()));
        }
        ByteBuf body = Unpooled.buffer(4096, MAX_BYTES);
        // The request's own timeout ends with the headers, and would let a body trickle for ever.
        CompletableFuture<HttpResponse<Void>> response = client().sendAsync(
                        request.build(),
                        HttpResponse.BodyHandlers.ofByteArrayConsumer(part -> part.ifPresent(body::writeBytes)));
        try {
            int status = response.get(deadline.toNanos(), TimeUnit.NANOSECONDS).statusCode();
            if (status / 100 != 2) {
                throw new IOException("HTTP status " + status);
            }
            return body.toString(UTF_8);
        } catch (TimeoutException e) {
            throw new IOException("no whole answer within " + deadline.toMillis() + " ms", e);
        } catch (ExecutionException e) {
            throw new IOException(String.valueOf(e.getCause()), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        } finally {
            response.cancel(true);
        }
    }

    /** A client has a thread and cannot be closed, so it is kept for as long as the authorities are the same. */
    private HttpClient client() throws IOException {
        byte[] authorities = issuer.authorities() == null ? null : Files.readAllBytes(issuer.authorities());
        if (client == null || !Arrays.equals(authorities, clientAuthorities)) {
            HttpClient.Builder builder = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .connectTimeout(deadline)
                    // A redirect could lead the bearer token, or the trust, to a host that nobody named.
                    .followRedirects(HttpClient.Redirect.NEVER);
            client = (authorities == null ? builder : builder.sslContext(trusting(authorities))).build();
            clientAuthorities = authorities;
        }
        return client;
    }

    static String bearerToken(Path file) throws IOException {
        String token = Files.readString(file).strip();
        // The JDK's own complaint about a bad header would quote it.
        if (!token.matches("\\p{Graph}+")) {
            throw new IOException("the token file must hold one token and nothing else");
        }
        return token;
    }

    static SSLContext trusting(byte[] authorities) throws IOException {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : Pem.certificates(authorities)) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }

            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException("the CA file does not hold PEM certificates", e);
        }
    }
}

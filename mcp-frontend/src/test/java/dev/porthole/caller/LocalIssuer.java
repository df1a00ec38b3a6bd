package dev.porthole.caller;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSSignerFactory;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.porthole.demo.process.Programs;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import tools.jackson.databind.json.JsonMapper;

/** An identity provider on loopback. */
public final class LocalIssuer implements AutoCloseable {
    public static final String AUDIENCE = "porthole-tests";
    public static final RSAKey FIRST_KEY = newKey("first");
    public static final RSAKey SECOND_KEY = newKey("second");

    private static final InetSocketAddress LOOPBACK = new InetSocketAddress("127.0.0.1", 0);

    public final Map<String, String> documents = new ConcurrentHashMap<>();
    public final AtomicBoolean tricklesOnce = new AtomicBoolean();

    final Map<String, String> redirects = new ConcurrentHashMap<>();
    final AtomicInteger keyFetches = new AtomicInteger();

    private final HttpServer server;
    private volatile String requiredToken;

    private LocalIssuer(HttpServer server) {
        this.server = server;
        documents.put("/realm/.well-known/openid-configuration", discovery(name(), keysUrl()));
        publish(FIRST_KEY);
        server.createContext("/", this::serve);
        server.setExecutor(task -> new Thread(task).start());
        server.start();
    }

    public static LocalIssuer start() throws IOException {
        return new LocalIssuer(HttpServer.create(LOOPBACK, 0));
    }

    /** Serves HTTPS under a certificate of its own, which it writes to {@code ca.crt} in the folder. */
    public static LocalIssuer startWithPrivateAuthority(Path folder) throws Exception {
        Path file = folder.resolve("issuer.p12");
        keytool(file, "-genkeypair -keyalg EC -dname CN=issuer -ext san=ip:127.0.0.1");
        keytool(file, "-exportcert -rfc -file ca.crt");
        char[] password = "changeit".toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(file.toFile(), password), password);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create(LOOPBACK, 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        return new LocalIssuer(server);
    }

    private static void keytool(Path store, String arguments) {
        ProcessBuilder command = new ProcessBuilder(
                Programs.jdkTool("keytool"), "-keystore", store.toString(), "-storepass", "changeit");
        command.command().addAll(List.of(arguments.split(" ")));
        Programs.run(command.directory(store.getParent().toFile()));
    }

    static String discovery(String issuer, String keysUrl) {
        return JsonMapper.shared().writeValueAsString(Map.of("issuer", issuer, "jwks_uri", keysUrl));
    }

    public String name() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort() + "/realm";
    }

    public String keysUrl() {
        return name() + "/keys";
    }

    public void publish(JWK... keys) {
        documents.put("/realm/keys", new JWKSet(List.of(keys)).toString());
    }

    public void requireToken(String token) {
        requiredToken = token;
    }

    /** Claims that pass, for a test to add to or spoil. */
    public JWTClaimsSet.Builder claims(String subject) {
        return new JWTClaimsSet.Builder()
                .issuer(name())
                .audience(AUDIENCE)
                .subject(subject)
                .expirationTime(inSeconds(3600));
    }

    public static Date inSeconds(long seconds) {
        return Date.from(Instant.now().plusSeconds(seconds));
    }

    public static String sign(JWTClaimsSet.Builder claims) {
        return sign(claims, FIRST_KEY);
    }

    public static String sign(JWTClaimsSet.Builder claims, JWK key) {
        return sign(claims, key, new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(key.getKeyID()));
    }

    public static String sign(JWTClaimsSet.Builder claims, JWK key, JWSHeader.Builder header) {
        SignedJWT jwt = new SignedJWT(header.build(), claims.build());
        try {
            jwt.sign(new DefaultJWSSignerFactory().createJWSSigner(key));
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
        return jwt.serialize();
    }

    public static RSAKey newKey(String id) {
        try {
            return new RSAKeyGenerator(2048).keyID(id).generate();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            String document = documents.get(path);
            if (path.endsWith("/keys")) {
                keyFetches.incrementAndGet();
            }
            if (requiredToken != null
                    && !("Bearer " + requiredToken)
                            .equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
                exchange.sendResponseHeaders(403, -1);
            } else if (redirects.containsKey(path)) {
                exchange.getResponseHeaders().set("Location", redirects.get(path));
                exchange.sendResponseHeaders(302, -1);
            } else if (document == null) {
                exchange.sendResponseHeaders(404, -1);
            } else {
                exchange.sendResponseHeaders(200, 0);
                for (boolean trickles = tricklesOnce.getAndSet(false); trickles; LockSupport.parkNanos(50_000_000)) {
                    exchange.getResponseBody().write(' ');
                    exchange.getResponseBody().flush();
                }
                exchange.getResponseBody().write(document.getBytes(UTF_8));
            }
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

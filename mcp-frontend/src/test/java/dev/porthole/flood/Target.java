package dev.porthole.flood;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.jwk.RSAKey;
import dev.porthole.caller.LocalIssuer;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import dev.porthole.transport.Depot;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A gateway with little memory, and its issuer. */
final class Target implements AutoCloseable {
    static final String COUNT = count("parts", "{}");
    static final String COUNTED = "{\\\"count\\\":120}";
    static final RSAKey UNKNOWN_KEY = LocalIssuer.newKey("unknown");

    final LocalIssuer issuer = LocalIssuer.start();
    final InetSocketAddress admin = new InetSocketAddress(Loopback.HOST, Loopback.freePort());
    final Porthole porthole;
    final int largestTerms;

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** @param largestTerms how many terms of an expression fit in that memory */
    Target(String memoryFlag, int largestTerms) throws IOException {
        this.largestTerms = largestTerms;
        porthole = Depot.launcher()
                .set("JAVA_OPTS", memoryFlag)
                .set("MONGODB_QUERY_TIMEOUT_MS", "10000")
                .set("MCP_AUTH_ISSUER", issuer.name())
                .set("MCP_AUTH_AUDIENCE", LocalIssuer.AUDIENCE)
                .set("MCP_ADMIN_PORT", Integer.toString(admin.getPort()))
                .http();
    }

    static String count(String collection, String filter) {
        return """
                {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"count",\
                "arguments":{"database":"depot","collection":"%s","filter":%s}}}""".formatted(collection, filter);
    }

    InetSocketAddress address() {
        return new InetSocketAddress(Loopback.HOST, porthole.url().getPort());
    }

    String token(String subject) {
        return LocalIssuer.sign(issuer.claims(subject));
    }

    /** Over a connection that is kept. */
    String askToCount(String token) {
        return send(HttpRequest.newBuilder(porthole.url())
                .header("Content-Type", "application/json")
                .header("Authorization", "Bearer " + token)
                .POST(HttpRequest.BodyPublishers.ofString(COUNT)));
    }

    String askAnewToCount(String token) {
        try (Socket socket = new Socket(Loopback.HOST, porthole.url().getPort())) {
            socket.setSoTimeout((int) Waiting.PATIENCE.toMillis());
            String request = Abuse.post(token, COUNT).replaceFirst("\r\n", "\r\nConnection: close\r\n");
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException e) {
            return e.toString();
        }
    }

    String probe(String path) {
        return send(HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + admin.getPort() + path)));
    }

    double metric(String name) {
        Matcher line = Pattern.compile("(?m)^" + name + " (\\S+)").matcher(probe("/metrics"));
        return line.find() ? Double.parseDouble(line.group(1)) : Double.NaN;
    }

    private String send(HttpRequest.Builder request) {
        return client.sendAsync(request.timeout(Waiting.PATIENCE).build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(HttpResponse::body)
                .exceptionally(Throwable::toString)
                .join();
    }

    @Override
    public void close() {
        porthole.close();
        issuer.close();
    }
}

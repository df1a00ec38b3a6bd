package dev.porthole.flood;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.caller.LocalIssuer;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The ways in which a peer can try to make Porthole hold memory, or stand still. */
enum Abuse {
    SMALL_HEADERS(300, 1),
    FOLDED_HEADERS(300, 1),
    LONG_HEADER(9000, 1),
    HEADERS_TO_THE_ADMIN_PORT(300, 1),
    UNREAD_REPLIES(850, 1),
    UNFINISHED_BODIES(220, 1),
    LARGE_TOKENS(4, 700),
    LONG_ID(2, 10),
    LARGE_EXPRESSION(2, 10),
    UNKNOWN_KEY(1500, 2),
    FAILED_LOGINS(32, 100);

    private static final String START = "POST /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\n";

    final int connections;

    /** How many requests of each connection make the abuse complete. */
    final int rounds;

    Abuse(int connections, int rounds) {
        this.connections = connections;
        this.rounds = rounds;
    }

    Flood start(Target target, int count) {
        InetSocketAddress address = this == HEADERS_TO_THE_ADMIN_PORT ? target.admin : target.address();
        return new Flood(address, count, rounds > 1, requests(target));
    }

    private Supplier<byte[]> requests(Target target) {
        String token = target.token(name());
        return switch (this) {
            case SMALL_HEADERS, HEADERS_TO_THE_ADMIN_PORT -> always(START + "a:b\r\n".repeat(7000));
            case FOLDED_HEADERS -> always(START + "a:b\r\n" + " \r\n".repeat(30_000));
            case LONG_HEADER -> always(START + "a:" + "b".repeat(30_000));
            case UNREAD_REPLIES ->
                always(post(token, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}")
                        .repeat(100));
            case UNFINISHED_BODIES -> always(head(token, 1 << 20) + " ".repeat(1_048_000));
            case LARGE_TOKENS -> largeTokens(target.issuer);
            case LONG_ID ->
                always(post(token, "{\"jsonrpc\":\"2.0\",\"method\":\"ping\",\"id\":" + "9".repeat(1_000_000) + "}"));
            case LARGE_EXPRESSION -> always(post(token, Target.count("parts", largeExpression(target.largestTerms))));
            case UNKNOWN_KEY ->
                always(post(LocalIssuer.sign(target.issuer.claims("stranger"), Target.UNKNOWN_KEY), Target.COUNT));
            case FAILED_LOGINS -> always(post("wrong", Target.COUNT));
        };
    }

    private static Supplier<byte[]> largeTokens(LocalIssuer issuer) {
        List<String> groups = IntStream.range(0, 1500).mapToObj(n -> "grp-" + n).toList();
        AtomicInteger serial = new AtomicInteger();
        return () -> post(
                        LocalIssuer.sign(issuer.claims("member-" + serial.incrementAndGet())
                                .claim("groups", groups)),
                        Target.COUNT)
                .getBytes(UTF_8);
    }

    private static String largeExpression(int terms) {
        return "{\"$expr\":{\"$or\":[" + String.join(",", Collections.nCopies(terms, "{\"$eq\":[\"$code\",1]}"))
                + "]}}";
    }

    static Supplier<byte[]> always(String request) {
        byte[] bytes = request.getBytes(UTF_8);
        return () -> bytes;
    }

    static String post(String token, String body) {
        return head(token, body.length()) + body;
    }

    private static String head(String token, int length) {
        return START + "Authorization: Bearer " + token + "\r\nContent-Type: application/json\r\nContent-Length: "
                + length + "\r\n\r\n";
    }
}

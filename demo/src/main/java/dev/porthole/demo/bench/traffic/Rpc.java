package dev.porthole.demo.bench.traffic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Waiting;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.databind.JsonNode;

/** MCP's messages as text. An SDK's client costs more than the servers measured, and would take their cores. */
public final class Rpc {
    /** The newest revision that every peer speaks. */
    static final String PROTOCOL = "2025-06-18";

    static final String ID_PREFIX = "call-";
    static final String INITIALIZED = "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}";

    private static final String INITIALIZE = request(
            "initialize",
            Reply.parse("{protocolVersion: '" + PROTOCOL
                    + "', capabilities: {}, clientInfo: {name: 'bench', version: '1'}}"));
    private static final AtomicLong IDS = new AtomicLong();

    private Rpc() {}

    /** A request's members, but for its id. */
    public static String request(String method, JsonNode params) {
        return new String(("\"method\":\"" + method + "\",\"params\":" + params).getBytes(UTF_8), ISO_8859_1);
    }

    public static String toolCall(String tool, JsonNode arguments) {
        return request("tools/call", Reply.parse("{name: '" + tool + "', arguments: " + arguments + "}"));
    }

    /** The result in a reply, which may be JSON or the last event of a stream. */
    public static JsonNode result(String reply) {
        String text = new String(reply.getBytes(ISO_8859_1), UTF_8).strip();
        String json =
                text.startsWith("{") ? text : text.substring(("\n" + text).lastIndexOf("\ndata:") + "data:".length());
        JsonNode message = Reply.parse(json);
        if (!message.has("result") || !"".equals(message.path("id").stringValue(null))) {
            throw new IllegalStateException("not this call's result");
        }
        return message.path("result");
    }

    static String nextId() {
        return ID_PREFIX + IDS.incrementAndGet();
    }

    static String message(String id, String request) {
        return "{\"jsonrpc\":\"2.0\",\"id\":\"" + id + "\"," + request + "}";
    }

    static void initialize(Connection connection) {
        result(await(connection.send(INITIALIZE)));
    }

    static <T> T await(CompletableFuture<T> future) {
        return future.orTimeout(Waiting.PATIENCE.toSeconds(), SECONDS).join();
    }
}

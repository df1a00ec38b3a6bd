package dev.porthole.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Waiting;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** Plain HTTP, for what an MCP client hides: statuses, headers, and exactly one request for a call. */
final class Requests {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Requests() {}

    static HttpRequest.Builder toolCall(Porthole porthole, String token, String tool, String arguments) {
        JsonNode body = Reply.parse("{jsonrpc: '2.0', id: 1, method: 'tools/call', params: {name: '" + tool
                + "', arguments: " + arguments + "}}");
        HttpRequest.Builder request = HttpRequest.newBuilder(porthole.url())
                .header("Content-Type", "application/json")
                .header("Accept", "application/json, text/event-stream")
                .POST(HttpRequest.BodyPublishers.ofString(body.toString()));
        return token == null ? request : request.header("Authorization", "Bearer " + token);
    }

    static CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return CLIENT.sendAsync(request.timeout(Waiting.PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
    }

    static HttpResponse<String> find(Porthole porthole, String token) {
        return send(toolCall(porthole, token, "find", Tenants.INVOICES)).join();
    }

    static HttpResponse<String> get(URI url) {
        return send(HttpRequest.newBuilder(url)).join();
    }

    static Reply reply(HttpResponse<String> response) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        JsonNode result = Reply.parse(response.body()).path("result");
        return new Reply(
                result.path("isError").asBoolean(), result.at("/content/0/text").asString());
    }

    static List<String> owners(Reply reply) {
        assertThat(reply.isError()).as(reply.text()).isFalse();
        return reply.json().findValuesAsString("owner");
    }

    /** The audit records of one kind, among whatever else was logged. */
    static List<JsonNode> records(String log, String event) {
        return log.lines()
                .filter(line -> line.contains("\"event\":\"" + event + "\""))
                .map(Reply::parse)
                .toList();
    }
}

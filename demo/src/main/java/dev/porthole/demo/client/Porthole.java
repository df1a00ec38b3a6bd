package dev.porthole.demo.client;

import dev.porthole.demo.process.ServerProcess;
import dev.porthole.demo.process.Waiting;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson3.JacksonMcpJsonMapper;
import io.modelcontextprotocol.spec.McpClientTransport;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A running Porthole. Closing it closes its clients and stops it. */
public final class Porthole implements AutoCloseable {
    private static final McpJsonMapper JSON = new JacksonMcpJsonMapper(JsonMapper.shared());

    private final ServerProcess server;
    private final @Nullable URI url;
    private final @Nullable String token;
    private final List<McpSyncClient> clients = new CopyOnWriteArrayList<>();
    private @Nullable McpSyncClient client;

    Porthole(ServerProcess server, @Nullable URI url, @Nullable String token) {
        this.server = server;
        this.url = url;
        this.token = token;
    }

    /** The SDK's client, connected on first use. Until then, stdin and stdout are free for raw lines. */
    public synchronized McpSyncClient client() {
        if (client == null) {
            client = url == null ? connect(new PipeTransport(server, JSON)) : client(token());
        }
        return client;
    }

    /** Another client over HTTP, with a bearer token of its own. */
    public McpSyncClient client(String bearerToken) {
        return connect(
                HttpClientStreamableHttpTransport.builder(url().resolve("/").toString())
                        .endpoint(url().getPath())
                        .jsonMapper(JSON)
                        .requestBuilder(HttpRequest.newBuilder().header("Authorization", "Bearer " + bearerToken))
                        .build());
    }

    /** Calls a tool. The arguments are JSON, in which single quotes and bare keys are allowed. */
    public Reply call(String tool, String arguments) {
        return Reply.of(client(), tool, arguments);
    }

    /** The address of {@code /mcp}. */
    public URI url() {
        return Objects.requireNonNull(url, "This Porthole serves stdio.");
    }

    public String token() {
        return Objects.requireNonNull(token, "This Porthole has no shared token.");
    }

    public ServerProcess server() {
        return server;
    }

    public Process process() {
        return server.process();
    }

    /** All that it has written to stderr. */
    public String log() {
        return server.log();
    }

    /** The file that holds a policy given as text. */
    public Path policyFile() {
        return server.folder().resolve("policy.json");
    }

    private McpSyncClient connect(McpClientTransport transport) {
        McpSyncClient connected = McpClient.sync(transport)
                .requestTimeout(Waiting.PATIENCE)
                .initializationTimeout(Waiting.PATIENCE)
                .build();
        clients.add(connected);
        connected.initialize();
        return connected;
    }

    @Override
    public void close() {
        clients.forEach(McpSyncClient::close);
        server.close();
    }
}

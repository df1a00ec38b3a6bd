package dev.porthole.demo.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.demo.process.ServerProcess;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCMessage;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCRequest;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** MCP over the pipes of a process that is already running. The SDK's own transport keeps its process to itself. */
final class PipeTransport implements McpClientTransport {
    private final ServerProcess server;
    private final McpJsonMapper json;
    private final Map<Object, CompletableFuture<Void>> unanswered = new ConcurrentHashMap<>();
    private volatile @Nullable Exception ended;

    PipeTransport(ServerProcess server, McpJsonMapper json) {
        this.server = server;
        this.json = json;
    }

    @Override
    public Mono<Void> connect(Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>> handler) {
        return Mono.fromRunnable(() -> {
            Thread reader = new Thread(() -> read(handler), "porthole-stdout");
            reader.setDaemon(true);
            reader.start();
        });
    }

    private void read(Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>> handler) {
        Exception reason;
        try (BufferedReader lines = server.process().inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                JSONRPCMessage message = McpSchema.deserializeJsonRpcMessage(json, line);
                if (message instanceof JSONRPCResponse response && response.id() != null) {
                    unanswered.remove(response.id());
                }
                handler.apply(Mono.just(message)).subscribe();
            }
            reason = new IOException("The server closed its stdout. Its log:\n" + server.log());
        } catch (IOException | RuntimeException e) {
            reason = e;
        }
        ended = reason;
        for (CompletableFuture<Void> request : unanswered.values()) {
            request.completeExceptionally(reason);
        }
    }

    /** Sending a request never completes, so that it can still fail, and fail its call, if the server ends first. */
    @Override
    public Mono<Void> sendMessage(JSONRPCMessage message) {
        return Mono.defer(() -> {
            CompletableFuture<Void> sent = new CompletableFuture<>();
            if (message instanceof JSONRPCRequest request) {
                unanswered.put(request.id(), sent);
            }
            try {
                write(message);
            } catch (IOException e) {
                sent.completeExceptionally(
                        new IOException("The server closed its stdin. Its log:\n" + server.log(), e));
            }
            Exception reason = ended;
            if (reason != null) {
                sent.completeExceptionally(reason);
            } else if (!(message instanceof JSONRPCRequest)) {
                sent.complete(null);
            }
            return Mono.fromFuture(sent);
        });
    }

    private synchronized void write(JSONRPCMessage message) throws IOException {
        OutputStream stdin = server.process().getOutputStream();
        stdin.write((json.writeValueAsString(message) + "\n").getBytes(UTF_8));
        stdin.flush();
    }

    @Override
    public Mono<Void> closeGracefully() {
        return Mono.fromCallable(() -> {
                    server.process().getOutputStream().close();
                    return true;
                })
                .onErrorComplete(IOException.class)
                .then();
    }

    @Override
    public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
        return json.convertValue(data, type);
    }
}

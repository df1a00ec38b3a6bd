package dev.porthole.demo.bench.traffic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.porthole.demo.process.ServerProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** An MCP session on a process's pipes. Any number of calls may be in flight, so all clients share one. */
public final class StdioConnection implements Connection {
    private final ServerProcess server;
    private final Map<String, CompletableFuture<String>> pending = new ConcurrentHashMap<>();

    public StdioConnection(ServerProcess server) {
        this.server = server;
        Thread reader = new Thread(this::read, "load-stdio");
        reader.setDaemon(true);
        reader.start();
        Rpc.initialize(this);
        write(Rpc.INITIALIZED);
    }

    @Override
    public CompletableFuture<String> send(String request) {
        String id = Rpc.nextId();
        CompletableFuture<String> reply = new CompletableFuture<>();
        pending.put(id, reply);
        write(Rpc.message(id, request));
        return reply;
    }

    private synchronized void write(String message) {
        try {
            OutputStream stdin = server.process().getOutputStream();
            stdin.write((message + "\n").getBytes(ISO_8859_1));
            stdin.flush();
        } catch (IOException e) {
            failAll(e.toString());
        }
    }

    private void read() {
        try (BufferedReader lines = server.process().inputReader(ISO_8859_1)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                int start = line.indexOf(Rpc.ID_PREFIX);
                // A line with no id of ours is a notification.
                String id = start < 0 ? "" : line.substring(start, line.indexOf('"', start));
                CompletableFuture<String> reply = pending.remove(id);
                if (reply != null) {
                    reply.complete(line.replace(id, ""));
                }
            }
            failAll("the server closed its stdout");
        } catch (IOException e) {
            failAll(e.toString());
        }
    }

    private void failAll(String reason) {
        pending.values().forEach(reply -> reply.completeExceptionally(new IllegalStateException(reason)));
    }

    /** The pipes close with the process. */
    @Override
    public void close() {}
}

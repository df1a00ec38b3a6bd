package dev.porthole.demo.bench.contenders;

import dev.porthole.demo.bench.traffic.Connection;
import dev.porthole.demo.bench.traffic.HttpConnection;
import dev.porthole.demo.bench.traffic.StdioConnection;
import dev.porthole.demo.bench.traffic.Usage;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.ServerProcess;
import io.netty.handler.ssl.SslContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A started contender. Closing it closes its connections and stops it. */
public final class Running implements AutoCloseable {
    private final Function<@Nullable String, Connection> connect;
    private final Supplier<List<ProcessHandle>> processes;
    private final Runnable stop;
    private final List<Connection> connections = new ArrayList<>();
    private final @Nullable String token;

    Running(
            Function<@Nullable String, Connection> connect,
            @Nullable String token,
            Supplier<List<ProcessHandle>> processes,
            Runnable stop) {
        this.connect = connect;
        this.token = token;
        this.processes = processes;
        this.stop = stop;
    }

    static Running onStdio(ServerProcess server) {
        try {
            Connection pipes = new StdioConnection(server);
            return new Running(ignored -> pipes, null, () -> tree(server), server::close);
        } catch (RuntimeException e) {
            String log = server.log();
            server.close();
            throw new IllegalStateException("the server did not start: " + log, e);
        }
    }

    static Running onHttp(ServerProcess server, int port, @Nullable String token, @Nullable SslContext tls) {
        server.awaitPort(port);
        if (listensBeyondLoopback(port)) {
            server.close();
            throw new IllegalStateException("the server listened beyond loopback, and was stopped");
        }
        return new Running(bearer -> new HttpConnection(port, bearer, tls), token, () -> tree(server), server::close);
    }

    /** In the kernel's tables a socket that listens on every interface has an address of zeros. */
    private static boolean listensBeyondLoopback(int port) {
        String everywhere = "\\s*\\d+: 0+:%04X \\S+ 0A .*".formatted(port);
        return Stream.of("tcp", "tcp6")
                .map(table -> Path.of("/proc/net", table))
                .filter(Files::exists)
                .flatMap(table -> Folders.read(table).lines())
                .anyMatch(line -> line.matches(everywhere));
    }

    private static List<ProcessHandle> tree(ServerProcess server) {
        return Stream.concat(
                        Stream.of(server.process().toHandle()), server.process().descendants())
                .toList();
    }

    public List<Connection> connect(int count) {
        return connect(count, token);
    }

    public List<Connection> connect(int count, @Nullable String bearer) {
        List<Connection> opened =
                Stream.generate(() -> connect.apply(bearer)).limit(count).toList();
        connections.addAll(opened);
        return opened;
    }

    public Usage usage() {
        return Usage.of(processes.get());
    }

    @Override
    public void close() {
        connections.forEach(Connection::close);
        stop.run();
    }
}

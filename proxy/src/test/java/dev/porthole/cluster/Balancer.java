package dev.porthole.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A TCP load balancer on loopback. It announces each client with the PROXY protocol, as mongos requires. */
final class Balancer implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    Balancer(int port) throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                String announcement = "PROXY TCP4 127.0.0.1 127.0.0.1 %d %d\r\n".formatted(client.getPort(), port);
                server.getOutputStream().write(announcement.getBytes(US_ASCII));
                threads.submit(() -> relay(client, server));
                threads.submit(() -> relay(server, client));
            }
        });
    }

    private static long relay(Socket from, Socket to) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            return from.getInputStream().transferTo(to.getOutputStream());
        }
    }

    String uri() {
        return "mongodb://127.0.0.1:" + listener.getLocalPort() + "/?loadBalanced=true";
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }
}

package dev.porthole.conformance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A loopback relay that adds a bearer token to each request, since the conformance tool cannot send one. It copies
 * bytes, because an HTTP library would tidy the very headers that the scenarios test.
 */
final class TokenRelay implements AutoCloseable {
    private static final Pattern CONTENT_LENGTH = Pattern.compile("(?im)^content-length:\\s*(\\d+)");

    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int serverPort;
    private final String token;

    TokenRelay(int serverPort, String token) throws IOException {
        this.serverPort = serverPort;
        this.token = token;
        threads.submit(this::acceptUntilClosed);
    }

    String url() {
        return "http://127.0.0.1:" + listener.getLocalPort() + "/mcp";
    }

    private Void acceptUntilClosed() throws IOException {
        while (true) {
            Socket client = listener.accept();
            threads.submit(() -> relay(client));
        }
    }

    private long relay(Socket client) throws IOException {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            threads.submit(() -> forwardRequests(client, server));
            return server.getInputStream().transferTo(client.getOutputStream());
        }
    }

    private Void forwardRequests(Socket client, Socket server) throws IOException {
        try (server) {
            InputStream in = new BufferedInputStream(client.getInputStream());
            OutputStream out = server.getOutputStream();
            StringBuilder head = new StringBuilder();
            for (int next = in.read(); next >= 0; next = in.read()) {
                if (head.append((char) next).indexOf("\r\n\r\n") >= 0) {
                    head.insert(head.length() - 2, "Authorization: Bearer " + token + "\r\n");
                    out.write(head.toString().getBytes(ISO_8859_1));
                    Matcher length = CONTENT_LENGTH.matcher(head);
                    out.write(in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0));
                    head.setLength(0);
                }
            }
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }
}

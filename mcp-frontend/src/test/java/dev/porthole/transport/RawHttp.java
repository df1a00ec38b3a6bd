package dev.porthole.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Waiting;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** One connection that sends exactly what it is told, which the JDK's client will not. */
final class RawHttp implements AutoCloseable {
    record Response(int status, Map<String, String> headers, String body) {
        JsonNode json() {
            return Reply.parse(body);
        }

        int errorCode() {
            return json().at("/error/code").asInt();
        }

        String text() {
            return json().at("/result/content/0/text").asString();
        }
    }

    private final Porthole porthole;
    private final Socket socket;

    RawHttp(Porthole porthole) throws IOException {
        this(porthole, new Socket(porthole.url().getHost(), porthole.url().getPort()));
    }

    RawHttp(Porthole porthole, Socket socket) throws IOException {
        this.porthole = porthole;
        this.socket = socket;
        socket.setSoTimeout((int) Waiting.PATIENCE.toMillis());
    }

    static Response post(Porthole porthole, String body, String... headers) throws IOException {
        try (RawHttp http = new RawHttp(porthole)) {
            return http.post(body, headers).response();
        }
    }

    RawHttp post(String body, String... headers) throws IOException {
        return write(message("POST /mcp", body, headers));
    }

    /** Each header replaces the usual one of its name, and one with no value removes it. */
    String message(String methodAndPath, String body, String... headers) {
        Map<String, String> all = new TreeMap<>(Map.of(
                "Host",
                porthole.url().getAuthority(),
                "Authorization",
                "Bearer " + porthole.token(),
                "Content-Type",
                "application/json",
                "Content-Length",
                Integer.toString(body.getBytes(UTF_8).length)));
        for (String header : headers) {
            String[] parts = header.split(": ?", 2);
            all.compute(parts[0], (name, usual) -> parts[1].isEmpty() ? null : parts[1]);
        }
        StringBuilder text = new StringBuilder(methodAndPath + " HTTP/1.1\r\n");
        all.forEach((name, value) -> text.append(name + ": " + value + "\r\n"));
        return text + "\r\n" + body;
    }

    RawHttp write(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return this;
    }

    Response response() throws IOException {
        int status = Integer.parseInt(line().split(" ")[1]);
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line = line(); !line.isEmpty(); line = line()) {
            String[] parts = line.split(": ", 2);
            headers.put(parts[0], parts[1]);
        }
        int length = Integer.parseInt(headers.getOrDefault("Content-Length", "0"));
        return new Response(status, headers, new String(socket.getInputStream().readNBytes(length), UTF_8));
    }

    boolean isClosedByServer() throws IOException {
        return socket.getInputStream().read() < 0;
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = socket.getInputStream().read();
                next != '\n';
                next = socket.getInputStream().read()) {
            if (next < 0) {
                throw new EOFException(porthole.log());
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}

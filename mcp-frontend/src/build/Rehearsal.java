import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.RawBsonDocument;

/**
 * A step of the build: runs the launcher through ordinary calls, and lists the classes that it loads in
 * {@code lib/classes.list}, from which the launcher makes its class-data archive. A build has no MongoDB, so a stand-in
 * gives every command the same reply.
 */
public final class Rehearsal {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final String TOKEN = "a-token-for-the-rehearsal-of-the-build";

    private static final Pattern LOGIN = Pattern.compile("n=reader,r=([\\w+/]+)");

    private static final String POLICY = """
            {"version": 1, "databases": {"shop": {"collections": {"orders": {
              "allowedFields": ["_id", "code", "total", "placed", "address.city"],
              "filterableFields": ["_id", "code", "total", "placed"], "sortableFields": ["total"],
              "fieldTypes": {"total": "decimal"}, "requiredFilter": {"tenant": "acme", "deleted": {"$ne": true}}},
              "customers": {"allowedFields": ["card", "name"], "masks": {"card": "lastFour", "name": {"constant": "-"}},
              "requiredFilter": {"tenant": {"$claim": "org"}}}}}}}""";

    private static final RawBsonDocument ANY_REPLY = RawBsonDocument.parse("""
            {ok: 1.0, isWritablePrimary: true, ismaster: true, helloOk: true, minWireVersion: 0, maxWireVersion: 25,
             topologyVersion: {processId: {$oid: '000000000000000000000001'}, counter: {$numberLong: '0'}},
             maxMessageSizeBytes: 48000000, maxBsonObjectSize: 16777216, logicalSessionTimeoutMinutes: 30,
             saslSupportedMechs: ['SCRAM-SHA-256'],
             cursor: {id: {$numberLong: '0'}, ns: 'shop.orders', firstBatch: [
               {n: 1, name: '_id_', type: 'collection', options: {}, key: {_id: 1}, ratio: 0.5,
                _id: {$oid: '000000000000000000000001'}, total: {$numberDecimal: '25.31'},
                placed: {$date: '2026-03-01T00:00:00Z'}}, {n: 1, name: 'code', key: {code: 1}}]}}""");

    private static final List<String> REQUESTS = List.of(
            request("initialize", "'protocolVersion': '2025-11-25'"),
            request("server/discover", "'_meta': {'io.modelcontextprotocol/protocolVersion': '2026-07-28',"
                    + " 'io.modelcontextprotocol/clientCapabilities': {}}"),
            request("tools/list", ""),
            request("resources/list", ""),
            request("resources/read", "'uri': 'mongodb://collections'"),
            call("describe", "'skip': 0"),
            call("find", "'filter': {'code': 'A-1', 'total': {'$gt': 2.5}, 'placed': {'$gte': '2026-03-01'}}"),
            call("find", "'filter': {'code': {'$in': ['A-1']}}, 'sort': {'total': -1}, 'projection': {'code': 1}"),
            call("find", "'filter': {'hidden': 1}"),
            call("count", "'filter': {'_id': {'$oid': '000000000000000000000001'}}"),
            call("distinct", "'field': 'code'"),
            call("aggregate", "'pipeline': [{'$match': {'code': {'$regex': '^A'}}},"
                    + " {'$lookup': {'from': 'orders', 'localField': 'code', 'foreignField': 'code', 'as': 'twin'}},"
                    + " {'$unwind': '$twin'}, {'$group': {'_id': '$code', 'sum': {'$sum': '$total'}}},"
                    + " {'$sort': {'sum': -1}}, {'$project': {'sum': 1}}, {'$limit': 5}]"));

    private final Path launcher;
    private final Path scratch;
    private final int mongoPort;
    private final Set<String> classes = new LinkedHashSet<>();

    private Rehearsal(Path launcher, Path scratch, int mongoPort) {
        this.launcher = launcher;
        this.scratch = scratch;
        this.mongoPort = mongoPort;
    }

    /** Takes the distribution's folder. */
    public static void main(String[] arguments) throws Exception {
        Path home = Path.of(arguments[0]);
        Path launcher = home.resolve("bin").resolve(File.separatorChar == '/' ? "porthole" : "porthole.cmd");
        Path scratch = Files.createDirectories(home.resolveSibling("rehearsal"));
        Files.writeString(scratch.resolve("policy.json"), POLICY);
        try (ServerSocket mongo = new ServerSocket(0, 50, LOOPBACK)) {
            inBackground(() -> {
                while (true) {
                    Socket connection = mongo.accept();
                    inBackground(() -> answerCommands(connection));
                }
            });
            Rehearsal rehearsal = new Rehearsal(launcher, scratch, mongo.getLocalPort());
            rehearsal.overStdio();
            rehearsal.overHttp();
            Files.write(home.resolve("lib/classes.list"), rehearsal.classes);
        }
        ProcessBuilder dump = new ProcessBuilder(launcher.toString(), "--make-archive").inheritIO();
        dump.environment().put("JAVA_HOME", System.getProperty("java.home"));
        if (dump.start().waitFor() != 0) {
            System.err.println("This JDK made no class-data archive. Porthole works without one, but starts slower.");
        }
    }

    private void overStdio() throws Exception {
        Process server = start(Map.of());
        BufferedReader replies = server.inputReader(UTF_8);
        try (OutputStream stdin = server.getOutputStream()) {
            for (String request : REQUESTS) {
                stdin.write((request + "\n").getBytes(UTF_8));
                stdin.flush();
                expectResult(replies.readLine());
            }
        }
        collect(server);
    }

    private void overHttp() throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
            port = free.getLocalPort();
        }
        // The stand-in lets no login succeed, but the attempt loads the classes of one.
        Process server = start(Map.of(
                "MONGODB_URI", "mongodb://reader:password@localhost:" + mongoPort,
                "MONGODB_CONNECT_TIMEOUT_MS", "1000",
                "MCP_TRANSPORT", "http",
                "MCP_HTTP_HOST", LOOPBACK.getHostAddress(),
                "MCP_HTTP_PORT", Integer.toString(port),
                "MCP_HTTP_AUTH_TOKEN", TOKEN));
        try {
            for (String request : List.of(REQUESTS.get(0), call("count", "'filter': {}"))) {
                try (Socket client = connect(port, server)) {
                    client.getOutputStream()
                            .write(("POST /mcp HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
                                            + "Authorization: Bearer " + TOKEN + "\r\nContent-Type: application/json\r\n"
                                            + "Content-Length: " + request.length() + "\r\n\r\n" + request)
                                    .getBytes(UTF_8));
                    expectResult(new String(client.getInputStream().readAllBytes(), UTF_8));
                }
            }
        } finally {
            stop(server);
        }
        collect(server);
    }

    private static Socket connect(int port, Process server) throws Exception {
        while (true) {
            try {
                return new Socket(LOOPBACK, port);
            } catch (IOException notYet) {
                if (server.waitFor(50, TimeUnit.MILLISECONDS)) {
                    throw notYet;
                }
            }
        }
    }

    private Process start(Map<String, String> settings) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(launcher.toString())
                .directory(scratch.toFile())
                .redirectError(scratch.resolve("stderr.log").toFile());
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.matches("MCP_.*|MONGODB_.*|LOG_LEVEL"));
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("JAVA_OPTS", "-XX:DumpLoadedClassList=loaded.list -XX:TieredStopAtLevel=1");
        environment.put("MONGODB_URI", "mongodb://localhost:" + mongoPort);
        environment.put("MONGODB_ALLOWED_DATABASES", "shop");
        environment.put("MCP_CONFIG_PATH", "policy.json");
        environment.putAll(settings);
        Process server = builder.start();
        CompletableFuture.delayedExecutor(3, TimeUnit.MINUTES).execute(() -> stop(server));
        return server;
    }

    /** On Windows the JVM is a child of the launcher. */
    private static void stop(Process server) {
        server.descendants().forEach(ProcessHandle::destroy);
        server.destroy();
    }

    private void expectResult(String reply) throws IOException {
        if (reply == null || !reply.contains("\"result\"")) {
            throw new IllegalStateException(
                    "Porthole answered " + reply + "\n" + Files.readString(scratch.resolve("stderr.log")));
        }
    }

    /** Keeps the lines that every JDK reads. Their ids hold within one run only. */
    private void collect(Process server) throws Exception {
        server.waitFor();
        for (String line : Files.readAllLines(scratch.resolve("loaded.list"))) {
            if (!line.matches("#.*|@(?!lambda-).*|.* source: .*")) {
                classes.add(line.replaceFirst(" id: \\d+$", ""));
            }
        }
    }

    private static void answerCommands(Socket connection) throws IOException {
        DataInputStream commands = new DataInputStream(connection.getInputStream());
        while (true) {
            int length = Integer.reverseBytes(commands.readInt());
            int requestId = Integer.reverseBytes(commands.readInt());
            ByteBuffer body = replyTo(commands.readNBytes(length - 8)).getByteBuffer().asNIO();
            ByteBuffer reply = ByteBuffer.allocate(21 + body.remaining()).order(LITTLE_ENDIAN);
            reply.putInt(reply.capacity()).putInt(0).putInt(requestId).putInt(2013).putInt(0).put((byte) 0);
            connection.getOutputStream().write(reply.put(body).array());
        }
    }

    private static RawBsonDocument replyTo(byte[] command) {
        Matcher nonce = LOGIN.matcher(new String(command, UTF_8));
        if (!nonce.find()) {
            return ANY_REPLY;
        }
        byte[] challenge = ("r=" + nonce.group(1) + "x,s=c2FsdA==,i=4096").getBytes(UTF_8);
        return RawBsonDocument.parse("{ok: 1.0, conversationId: 1, payload: {$binary: {subType: '00', base64: '"
                + Base64.getEncoder().encodeToString(challenge) + "'}}}");
    }

    private static String call(String tool, String arguments) {
        return request(
                "tools/call",
                "'name': '" + tool + "', 'arguments': {'database': 'shop', 'collection': 'orders', " + arguments + "}");
    }

    private static String request(String method, String params) {
        return ("{'jsonrpc': '2.0', 'id': 1, 'method': '" + method + "', 'params': {" + params + "}}").replace('\'', '"');
    }

    private interface SocketWork {
        void run() throws IOException;
    }

    private static void inBackground(SocketWork work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // The other side is done.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}

package dev.porthole.cluster;

import static dev.porthole.ejson.BsonCursor.int32;

import dev.porthole.wire.Frame;
import dev.porthole.wire.Messages;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;

/** Greets like a server, and then answers reads in ways that no real server would. */
final class MockMongo implements AutoCloseable {
    interface Answer {
        /** {@code reply} is the proper one. */
        void give(byte[] reply, Socket socket) throws IOException;
    }

    static final Answer PROPERLY = (reply, socket) -> socket.getOutputStream().write(reply);
    static final BsonDocument ROW = BsonDocument.parse("{_id: 1}");
    private static final BsonDocument BATCH =
            BsonDocument.parse("{cursor: {firstBatch: [{_id: 1}], id: {$numberLong: '0'}, ns: 'pool.few'}, ok: 1.0}");

    final AtomicInteger reads = new AtomicInteger();

    /** Connections that ended after carrying a read. */
    final AtomicInteger hangUps = new AtomicInteger();

    volatile Answer answer = PROPERLY;
    volatile BsonDocument lastRead;
    private final BsonDocument greeting;
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    MockMongo(String greetingFields) throws IOException {
        greeting = BsonDocument.parse("{ok: 1, ismaster: true, " + greetingFields + "}");
        threads.submit(() -> {
            while (true) {
                Socket socket = listener.accept();
                threads.execute(() -> serve(socket));
            }
        });
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    private void serve(Socket socket) {
        boolean carriedRead = false;
        try (socket) {
            socket.setTcpNoDelay(true);
            byte[] header;
            while ((header = socket.getInputStream().readNBytes(Frame.BODY_OFFSET)).length == Frame.BODY_OFFSET) {
                BsonDocument command =
                        new RawBsonDocument(socket.getInputStream().readNBytes(int32(header, 0) - header.length));
                if (command.containsKey("aggregate")) {
                    carriedRead = true;
                    lastRead = command;
                    reads.incrementAndGet();
                    answer.give(Messages.message(int32(header, 4), BATCH), socket);
                } else {
                    PROPERLY.give(Messages.message(int32(header, 4), greeting), socket);
                }
            }
        } catch (IOException hungUp) {
            // Counted below, like any other end.
        }
        if (carriedRead) {
            hangUps.incrementAndGet();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }
}

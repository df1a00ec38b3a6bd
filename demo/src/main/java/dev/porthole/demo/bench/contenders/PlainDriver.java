package dev.porthole.demo.bench.contenders;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import dev.porthole.demo.bench.loads.BenchCollection;
import dev.porthole.demo.bench.loads.Input;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.bench.traffic.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** The limit: MongoDB's Java driver in this process, on raw BSON, with no MCP, no JSON and no policy. */
public record PlainDriver(String uri) implements Contender {
    public static final String NAME = "driver";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean offers(Setup setup) {
        return setup == Setup.HTTP;
    }

    @Override
    public Running start(Setup setup, List<Load> loads) {
        MongoClient client = MongoClients.create(uri);
        return new Running(
                token -> new DriverThread(
                        client.getDatabase(BenchCollection.DATABASE), Executors.newSingleThreadExecutor()),
                null,
                () -> List.of(ProcessHandle.current()),
                client::close);
    }

    @Override
    public Call call(Input input) {
        return call(
                BsonDocument.parse(input.question().command().toString()), reply -> input.check(Input.rowsOf(reply)));
    }

    public static Call call(BsonDocument command, Consumer<BsonDocument> check) {
        return new Call(
                text(new RawBsonDocument(command, new BsonDocumentCodec())),
                reply -> check.accept(document(reply).decode(new BsonDocumentCodec())));
    }

    private static String text(RawBsonDocument document) {
        return new String(document.getBackingArray(), document.getByteOffset(), document.getByteLength(), ISO_8859_1);
    }

    private static RawBsonDocument document(String text) {
        return new RawBsonDocument(text.getBytes(ISO_8859_1));
    }

    private record DriverThread(MongoDatabase database, ExecutorService thread) implements Connection {
        @Override
        public CompletableFuture<String> send(String request) {
            return CompletableFuture.supplyAsync(
                    () -> text(database.runCommand(document(request), RawBsonDocument.class)), thread);
        }

        @Override
        public void close() {
            thread.shutdown();
        }
    }
}

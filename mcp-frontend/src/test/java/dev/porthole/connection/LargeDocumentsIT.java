package dev.porthole.connection;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Folders;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.bson.Document;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(value = OS.LINUX, disabledReason = "the peak of a process's memory is read from /proc")
class LargeDocumentsIT {
    private static final int CALLS = 32;

    /** Two batches' worth. A call never reads past its first, so more would only slow the test. */
    private static final int BYTES = Integer.getInteger("porthole.largeBytes", 35_000_000);

    private static final String POLICY = """
            {"version": 1, "databases": {"archive": {"collections": {
              "of5000000": {"allowedFields": ["_id", "text"]},
              "of100000": {"allowedFields": ["_id", "text"]}
            }}}}""";

    @AutoClose
    private static LocalMongo mongo;

    @BeforeAll
    static void fill() {
        mongo = LocalMongo.start("--networkMessageCompressors", "snappy,zlib");
        for (int size : List.of(5_000_000, 100_000)) {
            MongoCollection<Document> collection =
                    mongo.client().getDatabase("archive").getCollection("of" + size);
            String text = "word ".repeat(size / 5);
            collection.insertMany(IntStream.range(0, Math.min(200, BYTES / size))
                    .mapToObj(id -> new Document("_id", id).append("text", text))
                    .toList());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "5000000, appName=plain",
        "5000000, compressors=zlib",
        "5000000, compressors=snappy",
        "100000, appName=plain"
    })
    void manyCallsAtOnceGetTruncatedPagesInBoundedMemory(int size, String option) throws Exception {
        ExecutorService callers = Executors.newFixedThreadPool(CALLS);
        try (Porthole porthole = Launcher.of(mongo.uri() + "/?" + option, "archive")
                .set("MONGODB_QUERY_TIMEOUT_MS", "100000")
                .set("MONGODB_CONNECT_TIMEOUT_MS", "100000")
                // One whole batch for each of a few calls would not fit.
                .set("JAVA_OPTS", size > 1_000_000 ? "-Xmx32m" : "")
                .policy(POLICY)
                .http()) {
            Callable<Reply> find =
                    () -> porthole.call("find", "{database: 'archive', collection: 'of" + size + "', limit: 200}");

            for (Future<Reply> reply : callers.invokeAll(Collections.nCopies(CALLS, find))) {
                assertThat(reply.get().json().path("truncated").asBoolean())
                        .as(reply.get().text())
                        .isTrue();
            }

            long peak = peakMebibytes(porthole.process());
            if (Boolean.getBoolean("porthole.figures")) {
                System.out.printf("figure: %d calls on documents of %d bytes, %s: %d MiB%n", CALLS, size, option, peak);
            }
            assertThat(peak).isLessThan(256);
        } finally {
            callers.shutdown();
        }
    }

    private static long peakMebibytes(Process process) {
        String status = Folders.read(Path.of("/proc", Long.toString(process.pid()), "status"));
        return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1")) / 1024;
    }
}

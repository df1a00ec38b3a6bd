package dev.porthole.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Waiting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditLogTest {
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();

    @Test
    void noLineIsLostWhenTheFileIsRenamed(@TempDir Path folder) throws IOException {
        Path path = folder.resolve("audit.log");
        try (AuditLog log = AuditLog.open(path)) {
            log.write(line());
            Path rotated = Files.move(path, folder.resolve("audit.log.1"));
            Files.createFile(path);
            int[] lines = {1};

            Waiting.until("the new file is used", () -> {
                log.write(line());
                lines[0]++;
                return !Folders.read(path).isEmpty();
            });

            assertThat(Files.readString(rotated) + Files.readString(path)).hasLineCount(lines[0]);
        }
    }

    @Test
    void aTruncatedFileIsWrittenFromItsStart(@TempDir Path folder) throws IOException {
        Path path = folder.resolve("audit.log");
        try (AuditLog log = AuditLog.open(path)) {
            log.write(line());
            Files.write(path, new byte[0]);

            log.write(line());

            assertThat(Files.readString(path)).startsWith("{").hasLineCount(1);
        }
    }

    @Test
    void halfALineOnAFullDiskDoesNotSpoilTheNext() {
        AtomicBoolean full = new AtomicBoolean(true);
        AuditLog log = new DirectLog(new LineWriter(lines -> {
            written.write(lines, 0, full.get() ? 5 : lines.length);
            if (full.getAndSet(false)) {
                throw new IOException("No space left on device");
            }
        }));

        assertThat(log.write(line()).join()).isFalse();
        assertThat(log.write(line()).join()).isTrue();
        assertThat(written.toString(UTF_8).lines()).last().asString().startsWith("{\"time\"");
    }

    @Test
    void linesOfOneRoundShareAWriteAndNoneIsConfirmedBeforeIt() {
        List<byte[]> writes = new ArrayList<>();
        List<Runnable> round = new ArrayList<>();
        AuditLog log = new DirectLog(new LineWriter(writes::add));
        List<CompletableFuture<Boolean>> lines = List.of(log.write(line(), round::add), log.write(line(), round::add));
        assertThat(lines).noneMatch(CompletableFuture::isDone);

        round.forEach(Runnable::run);
        log.write(line(), neverRun -> {});
        log.close();

        assertThat(lines).extracting(CompletableFuture::join).containsOnly(true);
        assertThat(writes)
                .extracting(bytes -> new String(bytes, UTF_8).lines().count())
                .containsExactly(2L, 1L);
    }

    @Test
    void theQueueWritesARoundAtOnceEvenIfItIsClosedBeforeTheRoundEnds() {
        List<byte[]> writes = new ArrayList<>();
        List<Runnable> round = new ArrayList<>();
        AuditLog log = new QueuedLog(new LineWriter(writes::add), Duration.ofMinutes(1));
        List<CompletableFuture<Boolean>> lines = List.of(log.write(line(), round::add), log.write(line(), round::add));
        assertThat(lines).noneMatch(CompletableFuture::isDone);

        log.close();
        round.forEach(Runnable::run);

        assertThat(lines).extracting(CompletableFuture::join).containsOnly(true);
        assertThat(writes).hasSize(1);
    }

    @Test
    void theQueueConfirmsEveryLineOfManyThreads() {
        try (AuditLog log = new QueuedLog(new LineWriter(written::write), Duration.ofMinutes(1))) {
            List<CompletableFuture<Boolean>> writes = IntStream.range(0, 5000)
                    .parallel()
                    .mapToObj(n -> log.write(line()))
                    .toList();

            assertThat(writes).extracting(CompletableFuture::join).containsOnly(true);
            assertThat(written.toString(UTF_8)).hasLineCount(5000);
        }
    }

    @Test
    void aStalledReaderFailsLinesUntilItReadsAgain() {
        CompletableFuture<Void> reading = new CompletableFuture<>();
        try (AuditLog log = new QueuedLog(new LineWriter(lines -> reading.join()), Duration.ZERO)) {
            CompletableFuture<Boolean> stuck = log.write(line());
            assertThat(stuck).isNotDone();

            Waiting.until("lines fail at once", () -> {
                log.checkProgress();
                return !log.write(line()).getNow(true);
            });
            assertThat(stuck).isCompletedWithValue(false);

            reading.complete(null);
            Waiting.until("lines are written again", () -> log.write(line()).join());
        }
    }

    private static AuditLine line() {
        return new AuditLine("call");
    }
}

package dev.porthole.reload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GraceTest {
    private static final int NOTHING = 0;

    private Duration now = Duration.ZERO;
    private Runnable whileReading = () -> {};
    private Path path;
    private WatchedFile<Integer> file;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        path = Files.writeString(folder.resolve("number"), "1");
        file = watch();
    }

    @Test
    void aDeletedFileEndsWithItsGraceAndComesBack() throws IOException {
        Files.delete(path);
        assertThat(pollAt(1)).isOne();
        assertThat(pollAt(3)).isOne();
        assertThat(pollAt(4)).isEqualTo(NOTHING);

        Files.writeString(path, "1");

        assertThat(pollAt(5)).isOne();
        assertThat(file.isCurrent()).isTrue();
    }

    @Test
    void furtherBadEditsDoNotProlongIt() throws IOException {
        Files.writeString(path, "");
        assertThat(pollAt(1)).isOne();
        Files.writeString(path, "two");
        assertThat(pollAt(3)).isOne();
        assertThat(pollAt(4)).isEqualTo(NOTHING);
        Files.writeString(path, "three");
        assertThat(pollAt(5)).isEqualTo(NOTHING);
    }

    @Test
    void eachReplacementGetsAWholeGrace() throws IOException {
        for (int second = 10; second < 40; second += 10) {
            Files.delete(path);
            assertThat(pollAt(second)).isOne();
            Files.writeString(path, "1");
            assertThat(pollAt(second + 1)).isOne();
        }
    }

    @Test
    void aGoodFileOutlastsAPauseBetweenPolls() {
        pollAt(1);
        now = Duration.ofHours(1);

        assertThat(file.get()).isOne();
    }

    @Test
    void aReadingThatHangsEndsItToo() throws IOException {
        Files.writeString(path, "2");
        whileReading = () -> {
            now = now.plusSeconds(3);
            assertThat(file.get()).isEqualTo(NOTHING);
            assertThat(file.isCurrent()).isFalse();
        };

        assertThat(pollAt(1)).isEqualTo(2);
    }

    @Test
    void aReadingThatRunsOutOfMemoryIsNotTakenForGood() throws IOException {
        Files.writeString(path, "2");
        whileReading = () -> {
            throw new OutOfMemoryError();
        };

        assertThatThrownBy(file::poll).isInstanceOf(OutOfMemoryError.class);
        assertThat(pollAt(3)).isEqualTo(NOTHING);
    }

    @Test
    void aFileWithAFaultyPartTakesEffectAndLastsButCannotStart() throws IOException {
        Files.writeString(path, "2?");

        assertThat(pollAt(1)).isEqualTo(2);
        assertThat(pollAt(60)).isEqualTo(2);
        assertThat(file.isCurrent()).isFalse();
        assertThatThrownBy(this::watch).hasMessageContainingAll("NUMBER_PATH", "a question mark");
    }

    private WatchedFile<Integer> watch() {
        return new WatchedFile<>(
                "number",
                "NUMBER_PATH",
                path,
                this::parse,
                new Grace<>(Duration.ofSeconds(3), NOTHING, () -> now.toNanos()));
    }

    private Integer parse(byte[] bytes, Consumer<String> mistakes) {
        whileReading.run();
        String text = new String(bytes, UTF_8);
        if (text.contains("?")) {
            mistakes.accept("a question mark");
        }
        return Integer.valueOf(text.replace("?", ""));
    }

    private int pollAt(int second) {
        now = Duration.ofSeconds(second);
        file.poll();
        return file.get();
    }
}

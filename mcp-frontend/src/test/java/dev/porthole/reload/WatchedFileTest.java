package dev.porthole.reload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchedFileTest {
    private Path path;
    private WatchedFile<Integer> file;

    @BeforeEach
    void watch(@TempDir Path folder) throws IOException {
        path = Files.writeString(folder.resolve("number"), "1");
        file = new WatchedFile<>("number", "NUMBER_PATH", path, bytes -> Integer.valueOf(new String(bytes, UTF_8)));
    }

    @Test
    void anEditThatKeepsTheSizeAndTheTimeIsSeenOnce() throws IOException {
        FileTime time = Files.getLastModifiedTime(path);
        Files.setLastModifiedTime(Files.writeString(path, "2"), time);

        assertThat(file.poll()).isTrue();
        assertThat(file.poll()).isFalse();
        assertThat(file.get()).isEqualTo(2);
    }

    @Test
    void aBadFileLeavesTheGoodOneInForce() throws IOException {
        Files.writeString(path, "two");

        assertThat(file.poll()).isFalse();
        assertThat(file.get()).isOne();
        assertThat(file.isCurrent()).isFalse();
    }

    @Test
    void aFileThatComesBackUnchangedIsCurrentAgain() throws IOException {
        Files.delete(path);
        file.poll();
        assertThat(file.get()).isOne();
        assertThat(file.isCurrent()).isFalse();

        Files.writeString(path, "1");
        file.poll();

        assertThat(file.isCurrent()).isTrue();
    }
}

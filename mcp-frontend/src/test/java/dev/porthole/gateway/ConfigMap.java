package dev.porthole.gateway;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** One file, mounted and updated as a kubelet does it: behind a link to a directory, and that link is swapped. */
final class ConfigMap {
    private final Path folder;
    private final String name;

    ConfigMap(Path parent, String name, String content) throws IOException {
        this.folder = Files.createTempDirectory(parent, "mount");
        this.name = name;
        update(content);
        Files.createSymbolicLink(path(), Path.of("..data", name));
    }

    Path path() {
        return folder.resolve(name);
    }

    void update(String content) {
        try {
            Path version = Files.createTempDirectory(folder, "..version");
            Files.writeString(version.resolve(name), content);
            Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), version.getFileName());
            Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package dev.porthole.demo.process;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** One version of a conda-forge package, kept in the cache folder. */
public record CondaForge(String name, String version, String program) {
    private Path prefix() {
        return Programs.cache().resolve(name + "-" + version);
    }

    public Optional<Path> installed() {
        return Optional.of(prefix().resolve("bin").resolve(program)).filter(Programs::isProgram);
    }

    /** Installs the package if need be. Empty where the machine has no installer. */
    public Optional<Path> install() {
        return installed()
                .or(() -> Stream.of("micromamba", "mamba", "conda")
                        .flatMap(installer -> Programs.onPath(installer).stream())
                        .findFirst()
                        .flatMap(this::installWith));
    }

    private Optional<Path> installWith(Path installer) {
        try {
            Files.createDirectories(Programs.cache());
            // Two builds may ask at once.
            try (FileChannel lock = FileChannel.open(Path.of(prefix() + ".lock"), CREATE, WRITE)) {
                lock.lock();
                if (installed().isEmpty()) {
                    System.err.println("Installing " + name + " " + version + " from conda-forge into " + prefix());
                    Folders.delete(prefix());
                    Programs.run(
                            installer.toString(),
                            "create",
                            "--yes",
                            "--quiet",
                            "--prefix",
                            prefix().toString(),
                            "--override-channels",
                            "--channel",
                            "conda-forge",
                            name + "=" + version);
                }
            }
            return installed();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

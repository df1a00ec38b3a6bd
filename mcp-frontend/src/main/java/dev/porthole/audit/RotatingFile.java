package dev.porthole.audit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Appends to a path, whichever file is there: a rotation may rename it, delete it or truncate it. Not thread-safe. */
final class RotatingFile implements Output {
    /** Under load, one look at the path serves many lines. */
    private static final long LOOK_EVERY = MILLISECONDS.toNanos(5);

    private final Path path;
    private FileOutputStream file;
    private @Nullable Object identity;
    private long lookedAt = System.nanoTime() - LOOK_EVERY;

    RotatingFile(Path path) throws IOException {
        this.path = path;
        this.file = new FileOutputStream(path.toFile(), true);
    }

    @Override
    public void write(byte[] lines) throws IOException {
        long now = System.nanoTime();
        if (now - lookedAt >= LOOK_EVERY) {
            followRotation();
            lookedAt = now;
        }
        file.write(lines);
    }

    /** The identity is read before opening, so a rotation between the two costs one more opening and no lines. */
    private void followRotation() throws IOException {
        Object atPath = identityAtPath();
        if (atPath == null || !Objects.equals(atPath, identity)) {
            FileOutputStream old = file;
            file = new FileOutputStream(path.toFile(), true);
            identity = atPath;
            old.close();
        }
    }

    private @Nullable Object identityAtPath() throws IOException {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}

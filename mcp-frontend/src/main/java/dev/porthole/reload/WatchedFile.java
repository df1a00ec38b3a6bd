package dev.porthole.reload;

import dev.porthole.environment.Environment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last good content of a file.
 *
 * <p>It compares bytes, read through the path each time. Change events and modification times miss a swapped symlink,
 * a network file system, or two edits in one tick.
 */
public final class WatchedFile<T> implements Supplier<T> {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedFile.class);

    private final String name;
    private final Path path;
    private final Function<byte[], T> parser;

    private volatile T value;
    private volatile boolean current = true;
    private byte @Nullable [] seen;

    /** The parser throws for a bad file. Here, at the start, that goes to the caller. */
    public WatchedFile(String name, Path path, Function<byte[], T> parser) throws IOException {
        byte[] bytes = Files.readAllBytes(path);
        this.name = name;
        this.path = path;
        this.parser = parser;
        this.value = parser.apply(bytes);
        this.seen = bytes;
    }

    public String name() {
        return name;
    }

    @Override
    public T get() {
        return value;
    }

    /** False while the file on disk is not the one in force. */
    public boolean isCurrent() {
        return current;
    }

    /** Reads the file again, and says whether a new value took effect. For one thread only. */
    public boolean poll() {
        try {
            byte[] bytes = Files.readAllBytes(path);
            if (Arrays.equals(bytes, seen)) {
                return false;
            }
            seen = bytes;
            value = parser.apply(bytes);
            current = true;
            LOG.info("Reloaded the {} file", name);
            return true;
        } catch (IOException e) {
            if (seen != null) {
                keep("cannot read it: " + Environment.reason(e));
            }
            seen = null;
        } catch (RuntimeException e) {
            keep(e.getMessage());
        }
        return false;
    }

    private void keep(@Nullable String reason) {
        current = false;
        LOG.error("The {} file was not reloaded, and the last good one stays in force: {}", name, reason);
    }
}

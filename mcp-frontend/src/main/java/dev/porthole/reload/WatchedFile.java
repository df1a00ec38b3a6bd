package dev.porthole.reload;

import dev.porthole.environment.Environment;
import dev.porthole.environment.InvalidSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last good content of a file: for good, or for as long as its {@link Grace} lasts.
 *
 * <p>It compares bytes, read through the path each time. Change events and modification times miss a swapped symlink,
 * a network file system, or two edits in one tick.
 */
public final class WatchedFile<T> implements Supplier<T> {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedFile.class);

    /** Throws for a file that is of no use. For a part that it can do without, it reports the mistake and goes on. */
    public interface Parser<T> {
        T parse(byte[] file, Consumer<String> mistakes);
    }

    private final String name;
    private final Path path;
    private final Parser<T> parser;
    private final @Nullable Grace<T> grace;

    private volatile T value;
    private volatile boolean current = true;
    private boolean usable = true;
    private boolean lapseLogged;
    private byte @Nullable [] seen;

    public WatchedFile(String name, String variable, Path path, Function<byte[], T> parser) {
        this(name, variable, path, (file, mistakes) -> parser.apply(file), null);
    }

    /**
     * @param variable the setting that names the file
     * @throws InvalidSettings if the file cannot be read, has a mistake in a part, or is an illegal argument to the parser
     */
    public WatchedFile(String name, String variable, Path path, Parser<T> parser, @Nullable Grace<T> grace) {
        this.name = name;
        this.path = path;
        this.parser = parser;
        this.grace = grace;
        try {
            byte[] bytes = Files.readAllBytes(path);
            this.value = parser.parse(bytes, mistake -> {
                throw new InvalidSettings(variable, mistake);
            });
            this.seen = bytes;
        } catch (IOException e) {
            throw new InvalidSettings(variable, "cannot read the file: " + Environment.reason(e));
        } catch (IllegalArgumentException e) {
            throw new InvalidSettings(variable, String.valueOf(e.getMessage()));
        }
    }

    public String name() {
        return name;
    }

    @Override
    public T get() {
        return grace != null && grace.isOver() ? grace.afterwards() : value;
    }

    /** False unless the whole of the file on disk is in force. */
    public boolean isCurrent() {
        return current && (grace == null || !grace.isOver());
    }

    /** Reads the file again, and says whether a new value took effect. For one thread only. */
    public boolean poll() {
        if (grace == null) {
            return reload();
        }
        // Ahead of the read, since one that never returns hides an edit as well as one that fails.
        grace.begin();
        boolean changed = reload();
        if (usable) {
            grace.cancel();
        }
        boolean lapsed = grace.isOver();
        if (lapsed && !lapseLogged) {
            LOG.error("The {} file is still unusable, so nothing from it is in force until it is mended", name);
        }
        lapseLogged = lapsed;
        return changed;
    }

    private boolean reload() {
        try {
            byte[] bytes = Files.readAllBytes(path);
            if (Arrays.equals(bytes, seen)) {
                return false;
            }
            seen = bytes;
            adopt(bytes);
            return true;
        } catch (IOException e) {
            if (seen != null) {
                reject("cannot read it: " + Environment.reason(e));
            }
            seen = null;
        } catch (RuntimeException e) {
            reject(e.getMessage());
        }
        return false;
    }

    private void adopt(byte[] bytes) {
        // Not left to the catch: an Error from the parser must not pass for a good reading either.
        usable = false;
        List<String> mistakes = new ArrayList<>();
        value = parser.parse(bytes, mistakes::add);
        usable = true;
        current = mistakes.isEmpty();
        if (current) {
            LOG.info("Reloaded the {} file", name);
        } else {
            LOG.error("Reloaded the {} file without its faulty parts: {}", name, String.join("; ", mistakes));
        }
    }

    private void reject(@Nullable String reason) {
        usable = false;
        current = false;
        String outcome = grace == null
                ? "stays in force"
                : "ends " + grace.length().toSeconds() + " seconds after the first failure";
        LOG.error("The {} file was not reloaded, and the last good one {}: {}", name, outcome, reason);
    }
}

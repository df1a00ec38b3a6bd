package dev.porthole.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The PEM files at one moment. Readings are compared by content, since modification times miss a swapped symlink.
 *
 * @param authorities the certificates to trust, or null for those that the JDK trusts
 * @param identity the client's certificate chain and private key, in either order
 */
public record TlsFiles(
        @Nullable PemFile authorities,
        @Nullable PemFile identity,
        @Nullable String keyPassword) {
    /** A file with its text, which is null if it cannot be read. */
    public record PemFile(String path, @Nullable String text) {
        public static PemFile read(String path) {
            try {
                return new PemFile(path, Files.readString(Path.of(path), ISO_8859_1));
            } catch (IOException | InvalidPathException unreadable) {
                return new PemFile(path, null);
            }
        }

        /** The text may hold a key. */
        @Override
        public String toString() {
            return path;
        }
    }

    /** Leaves out the password. */
    @Override
    public String toString() {
        return "TlsFiles[" + authorities + ", " + identity + "]";
    }
}

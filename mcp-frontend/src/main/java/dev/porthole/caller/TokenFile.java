package dev.porthole.caller;

import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Named static tokens, known by their hashes. */
public final class TokenFile {
    public static final TokenFile EMPTY = new TokenFile(Map.of());
    static final int VERSION = 1;

    record Entry(Caller caller, Instant expires) {}

    private final Map<String, Entry> byHash;

    private TokenFile(Map<String, Entry> byHash) {
        this.byHash = byHash;
    }

    /**
     * Leaves out each faulty entry, so that a mistake in one cannot undo the removal of another.
     *
     * @param mistakes is told the place and the reason of each
     * @throws IllegalArgumentException for a mistake outside the entries
     */
    public static TokenFile parse(byte[] file, Consumer<String> mistakes) {
        return new TokenFile(new TokenFileReader().read(file, mistakes));
    }

    @Nullable
    Login find(String hash) {
        Entry entry = byHash.get(hash);
        if (entry == null) {
            return null;
        }
        return Instant.now().isBefore(entry.expires()) ? entry.caller() : LoginFailure.EXPIRED;
    }
}

package dev.porthole.caller;

import dev.porthole.command.Names;
import dev.porthole.ejson.Json;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Named static tokens, known by their hashes. */
public final class TokenFile {
    public static final TokenFile EMPTY = new TokenFile(Map.of());
    static final int VERSION = 1;

    private static final List<String> FILE_KEYS = List.of("version", "tokens");
    private static final List<String> ENTRY_KEYS = List.of("name", "sha256", "claims", "expires");

    private record Entry(Caller caller, Instant expires) {}

    private final Map<String, Entry> byHash;

    private TokenFile(Map<String, Entry> byHash) {
        this.byHash = byHash;
    }

    /** Throws IllegalArgumentException with the place and the reason of the first mistake. */
    public static TokenFile parse(byte[] file) {
        Map<?, ?> root;
        try {
            root = object(Json.parse(file), "the file", FILE_KEYS);
        } catch (Json.Malformed e) {
            // The parser quotes a bare word, and here that may well be a token.
            String reason = String.valueOf(e.getMessage()).replaceFirst("token '[^']*'", "word");
            throw mistake("the file is not JSON", reason);
        }
        if (!Integer.valueOf(VERSION).equals(root.get("version"))) {
            throw mistake("version", "must be " + VERSION);
        }
        if (!(root.get("tokens") instanceof List<?> tokens)) {
            throw mistake("tokens", "must be a list");
        }
        Map<String, Entry> byHash = new HashMap<>();
        Set<String> names = new HashSet<>();
        for (int index = 0; index < tokens.size(); index++) {
            String at = "tokens[" + index + "]";
            Map<?, ?> token = object(tokens.get(index), at, ENTRY_KEYS);
            if (!(token.get("name") instanceof String name) || name.isBlank()) {
                throw mistake(at + ".name", "must be a non-empty string");
            }
            if (!names.add(name)) {
                throw mistake(at + ".name", "is the name of an earlier token");
            }
            if (!(token.get("sha256") instanceof String hash) || !hash.matches("[0-9a-fA-F]{64}")) {
                throw mistake(at + ".sha256", "must be the SHA-256 of the token, as 64 hexadecimal digits");
            }
            Entry entry = new Entry(caller(name, token, at + ".claims"), expiry(token, at + ".expires"));
            if (byHash.put(hash.toLowerCase(Locale.ROOT), entry) != null) {
                throw mistake(at + ".sha256", "is the hash of an earlier token");
            }
        }
        return new TokenFile(byHash);
    }

    @Nullable
    Login find(String hash) {
        Entry entry = byHash.get(hash);
        if (entry == null) {
            return null;
        }
        return Instant.now().isBefore(entry.expires()) ? entry.caller() : LoginFailure.EXPIRED;
    }

    private static Caller caller(String name, Map<?, ?> token, String at) {
        Object claims = token.containsKey("claims") ? token.get("claims") : Map.of();
        if (!(claims instanceof Map<?, ?> object)) {
            throw mistake(at, "must be an object");
        }
        try {
            return new Caller("token", name, object);
        } catch (IllegalArgumentException e) {
            throw mistake(at, String.valueOf(e.getMessage()));
        }
    }

    private static Instant expiry(Map<?, ?> token, String at) {
        if (!token.containsKey("expires")) {
            return Instant.MAX;
        }
        try {
            return OffsetDateTime.parse(String.valueOf(token.get("expires"))).toInstant();
        } catch (DateTimeParseException e) {
            throw mistake(at, "must be a time with its zone, such as 2030-01-01T00:00:00Z");
        }
    }

    private static Map<?, ?> object(@Nullable Object value, String at, List<String> keys) {
        if (!(value instanceof Map<?, ?> object)) {
            throw mistake(at, "must be an object with the keys " + keys);
        }
        for (Object key : object.keySet()) {
            if (!keys.contains(key)) {
                throw mistake(at, "has the unknown key " + Names.quote(key.toString()) + "; the keys are " + keys);
            }
        }
        return object;
    }

    private static IllegalArgumentException mistake(String at, String reason) {
        return new IllegalArgumentException(at + ": " + reason);
    }
}

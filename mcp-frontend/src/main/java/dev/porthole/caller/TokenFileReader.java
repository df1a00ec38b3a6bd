package dev.porthole.caller;

import dev.porthole.caller.TokenFile.Entry;
import dev.porthole.command.Names;
import dev.porthole.ejson.Json;
import dev.porthole.ejson.TextValues;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.bson.BsonDateTime;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonPointer;

/** Reads one token file. */
final class TokenFileReader {
    private static final List<String> FILE_KEYS = List.of("version", "tokens");
    private static final List<String> ENTRY_KEYS = List.of("name", "sha256", "claims", "expires");

    /** The first mistake of each faulty entry, by its index. */
    private final SortedMap<Integer, String> faulty = new TreeMap<>();

    /** The faultless entries, by their hashes. */
    Map<String, Entry> read(byte[] file, Consumer<String> mistakes) {
        List<?> tokens = tokens(file);
        Map<String, Integer> indexByHash = requireUnique(tokens, "sha256", hash -> hash.toLowerCase(Locale.ROOT));
        requireUnique(tokens, "name", UnaryOperator.identity());
        Map<Integer, Entry> entries = new HashMap<>();
        for (int index = 0; index < tokens.size(); index++) {
            try {
                entries.put(index, entry(tokens.get(index), at(index)));
            } catch (IllegalArgumentException e) {
                faulty.putIfAbsent(index, String.valueOf(e.getMessage()));
            }
        }
        faulty.values().forEach(mistakes);
        Map<String, Entry> byHash = new HashMap<>();
        indexByHash.forEach((hash, index) -> {
            if (!faulty.containsKey(index)) {
                byHash.put(hash, entries.get(index));
            }
        });
        return byHash;
    }

    private List<?> tokens(byte[] file) {
        Map<?, ?> root;
        try {
            root = object(Json.parseHandwritten(file, this::repeatedKey), "the file", FILE_KEYS);
        } catch (Json.Malformed e) {
            // The parser quotes a bare word, and here that may well be a token.
            throw mistake("the file is not JSON", e.reason().replaceFirst("token '[^']*'", "word"));
        }
        if (!Integer.valueOf(TokenFile.VERSION).equals(root.get("version"))) {
            throw mistake("version", "must be " + TokenFile.VERSION);
        }
        if (!(root.get("tokens") instanceof List<?> tokens)) {
            throw mistake("tokens", "must be a list");
        }
        return tokens;
    }

    private void repeatedKey(JsonParser parser) {
        String reason = "has the key "
                + Names.quote(String.valueOf(parser.streamReadContext().currentName())) + " twice (line "
                + parser.currentTokenLocation().getLineNr() + ")";
        JsonPointer inList = parser.streamReadContext().pathAsPointer().matchProperty("tokens");
        int index = inList == null ? -1 : inList.getMatchingIndex();
        if (index < 0) {
            throw mistake("the file", reason);
        }
        faulty.putIfAbsent(index, at(index) + ": " + reason);
    }

    /** Gives the index of each value. Where two entries share one, either may be meant to replace the other. */
    private Map<String, Integer> requireUnique(List<?> tokens, String key, UnaryOperator<String> canonical) {
        Map<String, Integer> indexes = new HashMap<>();
        for (int index = 0; index < tokens.size(); index++) {
            if (tokens.get(index) instanceof Map<?, ?> token && token.get(key) instanceof String value) {
                Integer earlier = indexes.putIfAbsent(canonical.apply(value), index);
                if (earlier != null) {
                    faulty.putIfAbsent(earlier, at(earlier) + ": has the same " + key + " as " + at(index));
                    faulty.putIfAbsent(index, at(index) + ": has the same " + key + " as " + at(earlier));
                }
            }
        }
        return indexes;
    }

    private static Entry entry(@Nullable Object value, String at) {
        Map<?, ?> token = object(value, at, ENTRY_KEYS);
        if (!(token.get("name") instanceof String name) || name.isBlank()) {
            throw mistake(at + ".name", "must be a non-empty string");
        }
        if (!(token.get("sha256") instanceof String hash) || !hash.matches("[0-9a-fA-F]{64}")) {
            throw mistake(at + ".sha256", "must be the SHA-256 of the token, as 64 hexadecimal digits");
        }
        return new Entry(caller(name, token, at + ".claims"), expiry(token, at + ".expires"));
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
        String text = String.valueOf(token.get("expires")).strip();
        if (TextValues.date(text) instanceof BsonDateTime date) {
            return Instant.ofEpochMilli(date.getValue());
        }
        try {
            // ISO 8601 has rarer forms, such as the year +10000, which `porthole token` can write.
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw mistake(at, "must be a date or a time, such as 2030-01-31 or 2030-01-31 18:00+01:00");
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

    private static String at(int index) {
        return "tokens[" + index + "]";
    }

    private static IllegalArgumentException mistake(String at, String reason) {
        return new IllegalArgumentException(at + ": " + reason);
    }
}

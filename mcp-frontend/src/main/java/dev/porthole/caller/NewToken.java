package dev.porthole.caller;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.SecureRandom;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A fresh static token, and the entry that admits it. */
public final class NewToken {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final String secret;
    private final String entry;

    private NewToken(String secret, String entry) {
        this.secret = secret;
        this.entry = entry;
    }

    /** Throws IllegalArgumentException if a token file could not hold this name or these claims. */
    public static NewToken create(String name, Map<String, ?> claims, @Nullable Instant expires) {
        byte[] random = new byte[32];
        RANDOM.nextBytes(random);
        // The prefix lets secret scanners recognise a leaked token.
        String secret = "porthole_" + Base64.getUrlEncoder().withoutPadding().encodeToString(random);

        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("name", name);
        entry.put("sha256", TokenHash.of(secret));
        entry.put("claims", claims);
        if (expires != null) {
            entry.put("expires", expires.toString());
        }
        NewToken token = new NewToken(secret, JsonMapper.shared().writeValueAsString(entry));
        TokenFile.parse(token.file().getBytes(UTF_8), mistake -> {
            throw new IllegalArgumentException(mistake);
        });
        return token;
    }

    /** What the caller sends. It is stored nowhere. */
    public String secret() {
        return secret;
    }

    /** One line of JSON for the {@code tokens} list. */
    public String entry() {
        return entry;
    }

    /** A whole token file with this token alone. */
    public String file() {
        return "{\n  \"version\": " + TokenFile.VERSION + ",\n  \"tokens\": [\n    " + entry + "\n  ]\n}\n";
    }
}

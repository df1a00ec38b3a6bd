package dev.porthole.caller;

import dev.porthole.ejson.Json;
import dev.porthole.memory.Weights;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An authenticated caller. Its subject is always its {@code sub} claim. */
public final class Caller implements Login {
    /** A longer subject is known to the limits by its hash. */
    private static final int MAX_ID_SUBJECT = 128;

    private final String method;
    private final String subject;
    private final String id;
    private final Map<String, ?> claims;
    private final int weight;

    /** Throws IllegalArgumentException if the claims hold a {@code sub} that is not text. */
    Caller(String method, String defaultSubject, Map<?, ?> claims) {
        Map<String, Object> copy = new LinkedHashMap<>();
        copy.put("sub", defaultSubject);
        claims.forEach((name, value) -> copy.put(name.toString(), value));
        if (!(copy.get("sub") instanceof String sub) || sub.isBlank()) {
            throw new IllegalArgumentException("the claim \"sub\" must be a non-empty string");
        }
        this.method = method;
        this.subject = sub;
        this.id = sub.length() > MAX_ID_SUBJECT ? method + "#" + TokenHash.of(sub) : method + ":" + sub;
        this.weight = Weights.ofTree(copy);
        this.claims = Collections.unmodifiableMap(copy);
    }

    /**
     * The caller that {@code MCP_CALLER_CLAIMS} describes.
     *
     * @param method how it logs in, which is also its subject unless the claims have one
     * @throws IllegalArgumentException if the text is not a JSON object of claims
     */
    public static Caller fromClaimsSetting(@Nullable String json, String method) {
        Object claims;
        try {
            claims = json == null ? Map.of() : Json.parse(json);
        } catch (Json.Malformed e) {
            // The parser's words would quote the text, which may be a secret in the wrong variable.
            claims = null;
        }
        if (!(claims instanceof Map<?, ?> object)) {
            throw new IllegalArgumentException("must be a JSON object, such as {\"org\": \"acme\"}");
        }
        return new Caller(method, method, object);
    }

    /** How the caller logged in: {@code local}, {@code shared}, {@code token} or {@code jwt}. */
    public String method() {
        return method;
    }

    public String subject() {
        return subject;
    }

    /** The key of the caller's limits. A named token and a JWT with the same subject are different callers. */
    public String id() {
        return id;
    }

    /** About how many bytes of heap its claims take. */
    public int weight() {
        return weight;
    }

    public Map<String, ?> claims() {
        return claims;
    }
}

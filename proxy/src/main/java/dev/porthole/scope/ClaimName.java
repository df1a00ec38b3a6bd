package dev.porthole.scope;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds a claim. Each dot in the name either steps into an object or is part of a key, as the caller's claims have it,
 * so that {@code kubernetes.io.namespace} and {@code https://example.com/org} need no quoting.
 */
public record ClaimName(String name) {
    /** Null if the claim is missing or null, and also if the name can be read in two ways that disagree. */
    @Nullable
    public Object in(Map<String, ?> claims) {
        if (name.indexOf('.') < 0) {
            return claims.get(name);
        }
        List<Object> found = new ArrayList<>(1);
        collect(claims, name, found);
        return found.size() == 1 ? found.get(0) : null;
    }

    /**
     * Whether the claims say that this one was left out of them, so that its absence proves nothing. OpenID Connect
     * lists such claims in {@code _claim_names}, and Entra ID also has {@code hasgroups}.
     */
    public boolean isLeftOutOf(Map<String, ?> claims) {
        Object hasGroups = claims.get("hasgroups");
        if (hasGroups != null && !hasGroups.equals(false) && isWithin("groups")) {
            return true;
        }
        Object leftOut = claims.get("_claim_names");
        // In any other shape, it could mean any claim.
        return leftOut instanceof Map<?, ?> names
                ? names.keySet().stream().anyMatch(key -> isWithin(key.toString()))
                : leftOut != null;
    }

    private boolean isWithin(String key) {
        return name.equals(key) || name.startsWith(key + ".");
    }

    private static void collect(Map<?, ?> claims, String rest, List<Object> found) {
        Object whole = claims.get(rest);
        if (whole != null && !found.contains(whole)) {
            found.add(whole);
        }
        for (int dot = rest.indexOf('.'); dot >= 0; dot = rest.indexOf('.', dot + 1)) {
            if (claims.get(rest.substring(0, dot)) instanceof Map<?, ?> nested) {
                collect(nested, rest.substring(dot + 1), found);
            }
        }
    }
}

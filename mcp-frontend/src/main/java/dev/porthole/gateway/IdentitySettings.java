package dev.porthole.gateway;

import dev.porthole.caller.Authenticator;
import dev.porthole.caller.Authenticator.SharedToken;
import dev.porthole.caller.Caller;
import dev.porthole.caller.Issuer;
import dev.porthole.caller.ProtectedResource;
import dev.porthole.environment.Environment;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The ways to log in.
 *
 * @param fixed the caller on stdio, and behind the shared token
 */
record IdentitySettings(
        Caller fixed,
        @Nullable SharedToken shared,
        @Nullable Path tokens,
        @Nullable Issuer issuer,
        ProtectedResource resource) {
    static final String CLAIMS = "MCP_CALLER_CLAIMS";
    static final String TOKENS = "MCP_AUTH_TOKENS_PATH";

    private static final String SHARED = "MCP_HTTP_AUTH_TOKEN";
    private static final String ISSUER = "MCP_AUTH_ISSUER";
    private static final String AUDIENCE = "MCP_AUTH_AUDIENCE";
    private static final String KEYS_URL = "MCP_AUTH_JWKS_URL";
    private static final String AUTHORITIES = "MCP_AUTH_CA_PATH";
    private static final String KEYS_TOKEN = "MCP_AUTH_JWKS_TOKEN_PATH";
    private static final String RESOURCE_URL = "MCP_AUTH_RESOURCE_URL";
    private static final String SCOPES = "MCP_AUTH_SCOPES";
    private static final int MIN_SHARED_LENGTH = 32;

    static IdentitySettings read(Environment environment, boolean http) {
        Caller fixed = fixedCaller(environment, http ? "shared" : "local");
        if (!http) {
            return new IdentitySettings(fixed, null, null, null, new ProtectedResource(null, null, List.of()));
        }
        if (!environment.hasSecret(SHARED)) {
            if (environment.text(TOKENS) == null && environment.text(ISSUER) == null) {
                environment.reject(SHARED, "HTTP needs authentication: set it, " + TOKENS + " or " + ISSUER);
            } else if (environment.text(CLAIMS) != null) {
                environment.reject(CLAIMS, "applies only to stdio and " + SHARED + "; other tokens carry their own");
            }
        }
        Issuer issuer = issuer(environment);
        ProtectedResource resource = new ProtectedResource(
                issuer == null ? null : issuer.name(),
                parsed(environment, RESOURCE_URL, Issuer::httpUrl),
                scopes(environment));
        return new IdentitySettings(fixed, sharedToken(environment, fixed), environment.path(TOKENS), issuer, resource);
    }

    boolean hasOneCaller() {
        return tokens == null && issuer == null;
    }

    private static Caller fixedCaller(Environment environment, String method) {
        Caller caller = parsed(environment, CLAIMS, json -> Caller.fromClaimsSetting(json, method));
        return caller == null ? Caller.fromClaimsSetting(null, method) : caller;
    }

    private static @Nullable SharedToken sharedToken(Environment environment, Caller caller) {
        String secret = environment.secret(SHARED);
        if (secret == null) {
            return null;
        }
        if (secret.length() < MIN_SHARED_LENGTH) {
            environment.reject(SHARED, "must have at least " + MIN_SHARED_LENGTH + " characters");
        } else if (!secret.chars().allMatch(letter -> letter >= ' ' && letter <= '~')) {
            environment.reject(SHARED, "must be printable ASCII on one line, since it travels in a header");
        }
        return new SharedToken(secret, caller);
    }

    private static @Nullable Issuer issuer(Environment environment) {
        String name = environment.text(ISSUER);
        if (name == null) {
            for (String variable : List.of(AUDIENCE, KEYS_URL, AUTHORITIES, KEYS_TOKEN, RESOURCE_URL, SCOPES)) {
                if (environment.text(variable) != null) {
                    environment.reject(variable, "has no effect without " + ISSUER);
                }
            }
            return null;
        }
        Set<String> audiences = environment.list(AUDIENCE);
        if (environment.text(AUDIENCE) == null) {
            environment.reject(AUDIENCE, "is required with " + ISSUER + ", or tokens for other services would pass");
        }
        URI keysUrl = parsed(environment, KEYS_URL, Issuer::secureUrl);
        if (environment.text(KEYS_URL) == null) {
            parsed(environment, ISSUER, Issuer::secureUrl);
        }
        return new Issuer(
                name,
                audiences,
                keysUrl,
                checkedFile(environment, AUTHORITIES, Authenticator::checkAuthorities),
                checkedFile(environment, KEYS_TOKEN, Authenticator::checkBearerToken));
    }

    /** OAuth writes scopes with spaces between them, and the other settings with commas. */
    private static List<String> scopes(Environment environment) {
        List<String> scopes = new ArrayList<>();
        environment.list(SCOPES).forEach(item -> scopes.addAll(List.of(item.split("\\s+", -1))));
        return scopes;
    }

    private static <T> @Nullable T parsed(Environment environment, String name, Function<String, T> parser) {
        String text = environment.text(name);
        try {
            return text == null ? null : parser.apply(text);
        } catch (IllegalArgumentException e) {
            environment.reject(name, String.valueOf(e.getMessage()));
            return null;
        }
    }

    private interface FileCheck {
        void check(Path file) throws IOException;
    }

    private static @Nullable Path checkedFile(Environment environment, String name, FileCheck check) {
        Path file = environment.path(name);
        try {
            if (file != null) {
                check.check(file);
            }
        } catch (IOException e) {
            environment.reject(name, "cannot use the file: " + Environment.reason(e));
        }
        return file;
    }
}

package dev.porthole.caller;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Tells a client how to get a token: the metadata of RFC 9728 and the challenges of RFC 6750.
 *
 * @param issuer null where no OAuth client could get a token
 * @param publicUrl the URL of {@code /mcp} as clients know it, or null to take it from each request's origin
 */
public record ProtectedResource(
        @Nullable String issuer, @Nullable URI publicUrl, List<String> scopes) {
    private static final String WELL_KNOWN = "/.well-known/oauth-protected-resource";
    private static final String PATH = "/mcp";

    public Optional<byte[]> metadata(String origin) {
        if (issuer == null) {
            return Optional.empty();
        }
        Map<String, Object> document = new LinkedHashMap<>();
        document.put("resource", publicUrl == null ? origin + PATH : publicUrl.toString());
        document.put("authorization_servers", List.of(issuer));
        document.put("bearer_methods_supported", List.of("header"));
        if (!scopes.isEmpty()) {
            document.put("scopes_supported", scopes);
        }
        return Optional.of(JsonMapper.shared().writeValueAsString(document).getBytes(UTF_8));
    }

    /** The value of {@code WWW-Authenticate}, or null where another token would not help. */
    public @Nullable String challenge(LoginFailure failure, String origin) {
        if (failure.status() >= 500) {
            return null;
        }
        List<String> parameters = new ArrayList<>();
        if (failure != LoginFailure.NO_TOKEN) {
            parameters.add(parameter("error", failure.status() == 403 ? "insufficient_scope" : "invalid_token"));
            parameters.add(parameter("error_description", failure.reason()));
        }
        if (issuer != null) {
            parameters.add(parameter("resource_metadata", metadataUrl(origin)));
            if (!scopes.isEmpty()) {
                parameters.add(parameter("scope", String.join(" ", scopes)));
            }
        }
        return ("Bearer " + String.join(", ", parameters)).strip();
    }

    private String metadataUrl(String origin) {
        if (publicUrl == null) {
            return origin + WELL_KNOWN + PATH;
        }
        return publicUrl
                .resolve(WELL_KNOWN + publicUrl.getRawPath().replaceFirst("^/$", ""))
                .toASCIIString();
    }

    /** The origin comes from the client, so nothing in a value may end its quotes or its line. */
    private static String parameter(String name, String value) {
        return name + "=\"" + value.replaceAll("[^ -~]|[\"\\\\]", "") + "\"";
    }
}

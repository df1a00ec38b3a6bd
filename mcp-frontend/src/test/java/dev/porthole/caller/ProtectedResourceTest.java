package dev.porthole.caller;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProtectedResourceTest {
    @Test
    void thePublicUrlOverridesTheRequestsOrigin() {
        ProtectedResource resource =
                new ProtectedResource("https://id.test", URI.create("https://data.test/shop/mcp"), List.of("a", "b"));

        assertThat(resource.challenge(LoginFailure.NO_TOKEN, "http://pod:3000"))
                .isEqualTo(
                        "Bearer resource_metadata=\"https://data.test/.well-known/oauth-protected-resource/shop/mcp\","
                                + " scope=\"a b\"");
        assertThat(new String(resource.metadata("http://pod:3000").orElseThrow(), UTF_8))
                .contains("\"resource\":\"https://data.test/shop/mcp\"", "\"scopes_supported\":[\"a\",\"b\"]");
    }

    @Test
    void anOriginCannotBreakOutOfItsQuotes() {
        ProtectedResource resource = new ProtectedResource("https://id.test", null, List.of());

        assertThat(resource.challenge(LoginFailure.NO_TOKEN, "http://a\"\\\r\nb"))
                .isEqualTo("Bearer resource_metadata=\"http://ab/.well-known/oauth-protected-resource/mcp\"");
    }

    @Test
    void withoutAnIssuerNoClientIsSentToLookForOne() {
        ProtectedResource resource = new ProtectedResource(null, null, List.of());

        assertThat(resource.challenge(LoginFailure.NO_TOKEN, "http://pod")).isEqualTo("Bearer");
        assertThat(resource.metadata("http://pod")).isEmpty();
    }
}

package dev.porthole.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.Namespace;
import dev.porthole.proxy.Proxy;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Policies as they were written for the release of format 1. They must open whole, and so are never edited. */
class ReleasedPoliciesTest {
    @ParameterizedTest
    @ValueSource(strings = {"readme", "manual", "claims", "roles", "demo", "every-form"})
    void aReleasedPolicyOpensWithAllThatItDeclares(String name) throws IOException {
        byte[] file;
        try (InputStream stored = getClass().getResourceAsStream("/policies/f264f7e/" + name + ".json")) {
            file = stored.readAllBytes();
        }
        Node declared = Node.root(file);

        Policy policy = Proxy.readPolicy(file, Set.of("shop"));

        assertThat(policy.roles())
                .hasSize(Math.max(1, declared.get("roles").elements().size()));
        Map<String, Node> collections =
                declared.get("databases").get("shop").get("collections").members();
        assertThat(policy.ceiling().collections()).hasSameSizeAs(collections);
        collections.forEach((collection, entry) -> {
            CollectionRules rules = policy.ceiling().collections().get(new Namespace("shop", collection));
            assertThat(rules.readable()).isEqualTo(entry.get("allowedFields").value());
            assertThat(rules.masks().keySet())
                    .isEqualTo(entry.get("masks").members().keySet());
            assertThat(rules.scope().written().keySet())
                    .isEqualTo(entry.get("requiredFilter").members().keySet());
        });
    }
}

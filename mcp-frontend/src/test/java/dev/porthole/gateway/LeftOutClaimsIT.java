package dev.porthole.gateway;

import static dev.porthole.gateway.Requests.find;
import static dev.porthole.gateway.Requests.owners;
import static dev.porthole.gateway.Requests.records;
import static dev.porthole.gateway.Requests.reply;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.caller.LocalIssuer;
import dev.porthole.caller.NewToken;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Callers whose claims say that their groups are held elsewhere. */
class LeftOutClaimsIT {
    private static final String SHARED = "a-shared-token-for-a-member-of-many-groups";
    private static final String CLAIMS = "{\"org\": \"org-1\", \"hasgroups\": true}";
    private static final String IGNORING_GROUPS = Tenants.policy("number");
    private static final String TESTING_GROUPS = IGNORING_GROUPS.replace("\"plan\"", "\"groups\"");

    @Test
    void everyKindOfTokenIsRefusedOnceAReloadedPolicyTestsGroups(@TempDir Path folder) throws IOException {
        ConfigMap policy = new ConfigMap(folder, "policy.json", IGNORING_GROUPS);
        NewToken named = NewToken.create("named", Map.of("org", "org-1", "hasgroups", true), null);
        Path tokens = Files.writeString(folder.resolve("tokens.json"), named.file());
        try (LocalIssuer issuer = LocalIssuer.start();
                Porthole porthole = Tenants.trusting(issuer)
                        .policy(policy.path())
                        .set("MCP_AUTH_TOKENS_PATH", tokens.toString())
                        .set("MCP_HTTP_AUTH_TOKEN", SHARED)
                        .set("MCP_CALLER_CLAIMS", CLAIMS)
                        .http()) {
            String jwt = LocalIssuer.sign(
                    issuer.claims("entra").claim("org", "org-1").claim("_claim_names", Map.of("groups", "src1")));
            Map<String, String> subjects = Map.of(jwt, "entra", named.secret(), "named", SHARED, "shared");
            subjects.keySet()
                    .forEach(token ->
                            assertThat(owners(reply(find(porthole, token)))).containsOnly("org-1"));

            policy.update(TESTING_GROUPS);
            Waiting.until("the policy is reloaded", () -> porthole.log().contains("Reloaded the policy file"));

            subjects.forEach((token, subject) -> {
                HttpResponse<String> response = find(porthole, token);

                assertThat(response.statusCode()).as(subject).isEqualTo(403);
                assertThat(response.headers().firstValue("WWW-Authenticate").orElseThrow())
                        .contains("insufficient_scope", "left out a claim");
                assertThat(records(porthole.log(), "login"))
                        .filteredOn(line -> line.path("sub").asString().equals(subject))
                        .extracting(line -> line.path("reason").asString())
                        .containsExactly("claim_left_out");
            });
        }
    }

    @Test
    void stdioDoesNotStartAndNamesTheClaim() {
        Launcher.Finished finished = Tenants.launcher()
                .policy(TESTING_GROUPS)
                .set("MCP_CALLER_CLAIMS", CLAIMS)
                .run();

        assertThat(finished.status()).isNotZero();
        assertThat(finished.stderr()).contains("MCP_CALLER_CLAIMS: these claims say that", "groups");
    }

    @Test
    void explainRefusesAndNamesTheClaim() {
        String arguments = "{\"database\": \"tenants\", \"collection\": \"invoices\"}";

        Launcher.Finished finished =
                new Launcher().policy(TESTING_GROUPS).run("explain", "count", arguments, "--claims", CLAIMS);

        assertThat(finished.status()).isOne();
        assertThat(finished.stdout()).contains("The policy tests \"groups\", which these claims say is left out.");
    }
}

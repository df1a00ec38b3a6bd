package dev.porthole.gateway;

import static dev.porthole.caller.LocalIssuer.FIRST_KEY;
import static dev.porthole.caller.LocalIssuer.SECOND_KEY;
import static dev.porthole.caller.LocalIssuer.sign;
import static dev.porthole.gateway.Requests.find;
import static dev.porthole.gateway.Requests.owners;
import static dev.porthole.gateway.Requests.records;
import static dev.porthole.gateway.Requests.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import dev.porthole.caller.LocalIssuer;
import dev.porthole.caller.NewToken;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class IdentityIT {
    private static final String SHARED = "a-shared-token-of-32-characters-or-more";
    private static final NewToken NAMED = Tenants.token("billing", 2);

    private static LocalIssuer issuer;
    private static Porthole porthole;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        issuer = LocalIssuer.start();
        Path tokens = Files.writeString(folder.resolve("tokens.json"), NAMED.file());
        porthole = Tenants.trusting(issuer)
                .set("MCP_AUTH_TOKENS_PATH", tokens.toString())
                .set("MCP_HTTP_AUTH_TOKEN", SHARED)
                .set("MCP_CALLER_CLAIMS", "{\"org\": \"org-3\"}")
                .http();
    }

    @AfterAll
    static void stop() {
        porthole.close();
        issuer.close();
    }

    @Test
    void eachKindOfTokenSeesItsOwnTenant() {
        Map.of(sign(member()), "org-1", NAMED.secret(), "org-2", SHARED, "org-3")
                .forEach((token, tenant) -> assertThat(
                                owners(Reply.of(porthole.client(token), "find", Tenants.INVOICES)))
                        .hasSize(Tenants.INVOICES_EACH)
                        .containsOnly(tenant));
    }

    @Test
    void badTokensGet401AndARecordThatHoldsNothingOfThem() {
        Map<String, String> reasons = Map.of(
                sign(member().expirationTime(LocalIssuer.inSeconds(-5))),
                "expired",
                new PlainJWT(member().build()).serialize(),
                "wrong_algorithm",
                sign(member(), new RSAKey.Builder(SECOND_KEY).keyID("first").build()),
                "wrong_signature",
                sign(member().issuer(issuer.name() + "2")),
                "wrong_issuer",
                sign(member().audience("another")),
                "wrong_audience",
                sign(member().claim("token_use", "id")),
                "wrong_type",
                sign(member().claim("cnf", Map.of("jkt", "thumbprint"))),
                "sender_bound",
                SHARED + "x",
                "unknown_token");

        reasons.forEach((token, reason) -> {
            HttpResponse<String> response = find(porthole, token);

            assertThat(response.statusCode()).as(reason).isEqualTo(401);
            assertThat(challenge(response)).contains("error=\"invalid_token\"", "resource_metadata=");
            assertThat(lastLogin().path("reason").asString()).isEqualTo(reason);
            assertThat(lastLogin().has("sub")).isFalse();
            assertThat(porthole.log()).doesNotContain(token);
        });
    }

    @Test
    void theChallengeLeadsToTheIssuer() {
        HttpResponse<String> response = find(porthole, null);
        URI metadata = porthole.url().resolve("/.well-known/oauth-protected-resource/mcp");

        assertThat(response.statusCode()).isEqualTo(401);
        assertThat(challenge(response)).isEqualTo("Bearer resource_metadata=\"" + metadata + "\"");
        JsonNode document = Reply.parse(Requests.get(metadata).body());
        assertThat(document.path("resource").asString())
                .isEqualTo(porthole.url().toString());
        assertThat(document.at("/authorization_servers/0").asString()).isEqualTo(issuer.name());
    }

    @Test
    void aCallerWithNoRoleGets403() {
        HttpResponse<String> response = find(porthole, sign(issuer.claims("stranger")));

        assertThat(response.statusCode()).isEqualTo(403);
        assertThat(challenge(response)).contains("insufficient_scope");
        assertThat(lastLogin().path("sub").asString()).isEqualTo("stranger");
    }

    @Test
    void aClaimIsNeverAnOperator() {
        Reply reply = reply(find(porthole, sign(member().claim("org", Map.of("$ne", "org-1")))));

        assertThat(reply.isError()).isTrue();
        assertThat(reply.text()).doesNotContain("org-2");
    }

    @Test
    void aClusterIssuerWithAPrivateAuthorityAndARotatingTokenIsFollowed(@TempDir Path folder) throws Exception {
        Path ownToken = Files.writeString(folder.resolve("token"), "pod-token-1\n");
        try (LocalIssuer cluster = LocalIssuer.startWithPrivateAuthority(folder)) {
            cluster.requireToken("pod-token-1");
            JWTClaimsSet.Builder account = cluster.claims("system:serviceaccount:org-5:agent")
                    .claim("kubernetes.io", Map.of("namespace", "org-5"));
            Launcher launcher = Tenants.trusting(cluster)
                    .set("MCP_AUTH_JWKS_TOKEN_PATH", ownToken.toString())
                    .policy(Tenants.policy("number").replace("\"org\"", "\"kubernetes.io.namespace\""));

            try (Porthole untrusting = launcher.http()) {
                assertThat(find(untrusting, sign(account)).statusCode()).isEqualTo(503);
            }
            try (Porthole trusting =
                    launcher.set("MCP_AUTH_CA_PATH", folder + "/ca.crt").http()) {
                assertThat(owners(reply(find(trusting, sign(account))))).containsOnly("org-5");

                Files.writeString(ownToken, "pod-token-2");
                cluster.requireToken("pod-token-2");
                cluster.publish(SECOND_KEY);

                assertThat(find(trusting, sign(account, SECOND_KEY)).statusCode())
                        .isEqualTo(200);
                assertThat(find(trusting, sign(account, FIRST_KEY)).statusCode())
                        .isEqualTo(401);
            }
        }
    }

    @Test
    void stdioTakesItsClaimsFromTheSettingAndLoadsNoLibraryThatItDoesNotNeed(@TempDir Path folder) throws IOException {
        Path classes = folder.resolve("classes.log");
        try (Porthole local = Tenants.launcher()
                .set("MCP_CALLER_CLAIMS", "{\"org\": \"org-6\"}")
                .set("JAVA_OPTS", "-Xlog:class+load:file=" + classes)
                .stdio()) {
            assertThat(owners(local.call("find", Tenants.INVOICES))).containsOnly("org-6");
        }

        assertThat(Files.readAllLines(classes))
                .anyMatch(line -> line.contains(" dev.porthole.gateway.ToolCall "))
                .noneMatch(line -> line.matches(".* (com.nimbusds|io.github.bucket4j|io.prometheus)\\..*"));
    }

    @Test
    void stdioDoesNotStartWhenItsClaimsMatchNoRole() {
        Launcher.Finished finished = Tenants.launcher().run();

        assertThat(finished.status()).isNotZero();
        assertThat(finished.stderr()).contains("MCP_CALLER_CLAIMS: no role");
    }

    private static JWTClaimsSet.Builder member() {
        return issuer.claims("agent").claim("org", "org-1");
    }

    private static String challenge(HttpResponse<String> response) {
        return response.headers().firstValue("WWW-Authenticate").orElseThrow();
    }

    private static JsonNode lastLogin() {
        return records(porthole.log(), "login").stream()
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }
}

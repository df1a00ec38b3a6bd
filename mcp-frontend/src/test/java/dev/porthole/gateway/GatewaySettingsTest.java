package dev.porthole.gateway;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.environment.Environment;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading settings opens no connection. */
class GatewaySettingsTest {
    private static final String JWT = "AUTH_ISSUER=https://id.test AUTH_AUDIENCE=a";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TRANSPORT=http                               | MCP_HTTP_AUTH_TOKEN: HTTP needs authentication
            HTTP_AUTH_TOKEN=hunter2                      | MCP_HTTP_AUTH_TOKEN: must have at least 32
            AUTH_ISSUER=https://id.test                  | MCP_AUTH_AUDIENCE: is required
            AUTH_TOKENS_PATH=t AUTH_AUDIENCE=a           | MCP_AUTH_AUDIENCE: has no effect
            JWT AUTH_ISSUER=http://id.test               | MCP_AUTH_ISSUER: must be an https URL
            JWT AUTH_JWKS_URL=http://127.0.0.1.id.test/k | MCP_AUTH_JWKS_URL: must be an https URL
            JWT AUTH_JWKS_URL=https://a:hunter2@id.test  | MCP_AUTH_JWKS_URL: must be a URL
            JWT AUTH_CA_PATH=pom.xml                     | MCP_AUTH_CA_PATH: cannot use the file
            JWT AUTH_JWKS_TOKEN_PATH=hunter2             | MCP_AUTH_JWKS_TOKEN_PATH: cannot use the file: it does not
            JWT CALLER_CLAIMS={}                         | MCP_CALLER_CLAIMS: applies only to
            JWT CALLER_CLAIMS=[]                         | MCP_CALLER_CLAIMS: must be a JSON object
            JWT CALLER_CLAIMS=hunter2                    | MCP_CALLER_CLAIMS: must be a JSON object
            JWT RATE_LIMIT_PER_MINUTE=0                  | MCP_RATE_LIMIT_PER_MINUTE: must be a whole number
            JWT AUDIT_ENABLED=no                         | MCP_AUDIT_ENABLED: must be one of true, false
            JWT AUDIT_ENABLED=false AUDIT_PATH=a.log     | MCP_AUDIT_PATH: has no effect
            """)
    void aBadSettingIsNamedAndNeverQuoted(String settings, String expected) {
        assertThatThrownBy(() -> read(settings)).hasMessageContaining(expected).hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "JWT",
                "JWT AUTH_ISSUER=http://localhost:8080/realms/a",
                "JWT AUTH_ISSUER=kubernetes/serviceaccount AUTH_JWKS_URL=http://[::1]:8080/keys"
            })
    void keysMayComeOverHttpsOrFromLoopback(String settings) {
        assertThatNoException().isThrownBy(() -> read(settings));
    }

    private static void read(String settings) {
        Map<String, String> variables = new HashMap<>();
        for (String setting : settings.replaceFirst("^JWT", JWT).split(" ")) {
            String[] parts = setting.split("=", 2);
            variables.put("MCP_" + parts[0], parts[1]);
        }
        Environment environment = new Environment(variables);
        new GatewaySettings(environment, true);
        environment.verify();
    }
}

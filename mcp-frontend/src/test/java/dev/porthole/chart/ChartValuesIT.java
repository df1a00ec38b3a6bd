package dev.porthole.chart;

import static dev.porthole.chart.Helm.OFFLINE;
import static dev.porthole.chart.Helm.example;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Project;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("chart")
class ChartValuesIT {
    @ParameterizedTest
    @ValueSource(strings = {"sidecar", "gateway"})
    void eachExamplePassesAStrictLint(String mode) {
        assertThat(OFFLINE.run("lint --strict", example(mode)))
                .contains("0 chart(s) failed")
                .doesNotContain("funcMap fail");
    }

    @Test
    void theDefaultImageTagIsTheProjectsVersion() {
        Matcher version = Pattern.compile("<version>(.+?)</version>")
                .matcher(Folders.read(Project.root().resolve("pom.xml")));

        assertThat(version.find()).isTrue();
        assertThat(OFFLINE.run("template", example("gateway"))).contains("/porthole:" + version.group(1) + "\"");
    }

    @Test
    void aBareInstallNamesEverythingThatIsMissing() {
        assertThatThrownBy(() -> OFFLINE.run("template", List.of(Helm.CHART.toString())))
                .hasMessageContainingAll(
                        "image.repository is required",
                        "mongodb.existingSecret is required",
                        "mongodb.allowedDatabases is required",
                        "exactly one of policy.content and",
                        "a gateway needs auth.");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mode="daemon"                                  | mode
            replicas=3                                     | replicas
            mongodb.uri="mongodb://127.0.0.1"              | uri
            mongodb.allowedDatabases="shop"                | allowedDatabases
            mongodb.allowedDatabases=["shop,admin"]        | allowedDatabases
            policy.content={"version": 1}                  | content
            auth.sharedToken.claims={"org": "acme"}        | claims
            image.repository="example.com/porthole:1"      | repository
            image.digest="latest"                          | digest
            ports.mcp=70000                                | mcp
            settings.MCP_MAX_PAGESIZE=10                   | MCP_MAX_PAGESIZE
            settings.MCP_MAX_PAGE_SIZE=0                   | MCP_MAX_PAGE_SIZE
            settings.MCP_HTTP_HOST="0.0.0.0"               | MCP_HTTP_HOST
            networkPolicy.enabled="yes"                    | enabled
            """)
    void theSchemaRefusesAWrongNameOrType(String value, String name) {
        assertThatThrownBy(() -> OFFLINE.run("template", example("gateway", "--set-json", value)))
                .message()
                .containsPattern("(?s)specifications of the schema.*" + name);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gateway | auth.namedTokens.existingSecret=                     | a gateway needs auth.
            gateway | auth.oauth.issuer=https://id.example.com             | needs both issuer and audience
            gateway | auth.oauth.audience=porthole                         | needs both issuer and audience
            gateway | auth.oauth.kubernetes=true,auth.oauth.jwksUrl=https://id.example.com | remove auth.oauth.jwksUrl
            gateway | policy.existingConfigMap=policy                      | exactly one of policy.content
            gateway | ports.admin=3000                                     | must differ
            gateway | ingress.host=                                        | ingress.host is required
            gateway | autoscaling.minReplicas=11                           | is above autoscaling.maxReplicas
            gateway | shutdownDelaySeconds=30                              | must be below
            gateway | agent.container.image=agent                          | needs mode: sidecar
            sidecar | agent.container.image=                               | agent.container.image is required
            sidecar | networkPolicy.enabled=true                           | networkPolicy needs mode: gateway
            sidecar | auth.oauth.issuer=https://id.example.com             | auth.oauth needs mode: gateway
            sidecar | agent.container.volumeMounts[0].name=porthole-mongodb | may not mount porthole-mongodb
            """)
    void valuesThatContradictEachOtherAreRefusedWithTheReason(String mode, String values, String reason) {
        assertThatThrownBy(() -> OFFLINE.run("template", example(mode, "--set", values)))
                .hasMessageContaining(reason);
    }
}

package dev.porthole.chart;

import static dev.porthole.chart.Helm.example;
import static dev.porthole.demo.client.Reply.parse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Waiting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What a real API server makes of the chart. */
@Tag("chart")
class ChartInstallIT {
    private final Release release = new Release();

    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(strings = {"sidecar", "gateway"})
    void everyPodMeetsTheRestrictedLevelWithAReadOnlyRootAndNoApiToken(String mode) {
        release.install(example(mode));

        for (JsonNode pod : List.of(release.admitPodOf(release.deployment()), release.admitTestPod())) {
            assertThat(pod.get("spec").findValuesAsString("readOnlyRootFilesystem"))
                    .hasSameSizeAs(pod.get("spec").findValues("image"))
                    .containsOnly("true");
            assertThat(pod.get("spec").findValues("serviceAccountToken")).isEmpty();
        }
    }

    @Test
    void theNamespaceReallyRefusesAPodBelowThatLevel() {
        release.install(example("gateway", "--set", "securityContext.allowPrivilegeEscalation=true"));

        assertThatThrownBy(() -> release.admitPodOf(release.deployment())).hasMessageContaining("violates PodSecurity");
    }

    @Test
    void theAgentGetsAUrlAndATokenAndNothingElse() {
        JsonNode pod = release.admitPodOf(release.install(example("sidecar")).deployment());

        assertThat(pod.at("/spec/initContainers/0/restartPolicy").asString()).isEqualTo("Always");
        assertThat(pod.at("/spec/containers/0").has("volumeMounts")).isFalse();
        Kubelet kubelet = new Kubelet(release, pod, scratch);
        assertThat(kubelet.environmentOf("agent"))
                .containsOnlyKeys("PORTHOLE_URL", "PORTHOLE_TOKEN", "MCP_SERVER_URL")
                .containsEntry("MCP_SERVER_URL", "http://127.0.0.1:3000/mcp");
        assertThat(kubelet.environmentOf("porthole")).containsEntry("MCP_HTTP_HOST", "127.0.0.1");
        assertThat(release.get("v1", "services").get("items")).isEmpty();
    }

    @Test
    void aNewPolicyLeavesThePodsAndTheSidecarsTokenAlone() {
        JsonNode pods = release.install(example("sidecar")).deployment().at("/spec/template");
        Map<String, String> token = release.secret("porthole-token");

        release.install(example("sidecar", "--set-literal", "policy.content={\"version\": 1}"));

        assertThat(release.configMap("porthole-policy")).containsEntry("policy.json", "{\"version\": 1}");
        assertThat(release.deployment().at("/spec/template")).isEqualTo(pods);
        assertThat(release.secret("porthole-token")).isEqualTo(token);
        assertThat(new Release().install(example("sidecar")).secret("porthole-token"))
                .isNotEqualTo(token);
    }

    @Test
    void thePolicyTheClaimsAndLargeNumbersArriveUnchanged() {
        String policy =
                "\uFEFF// Zürich 🌍 {{ .Release.Name }}\r\n---\r\n\t{\"deletedAt\": null, \"id\": 9007199254740993} ";
        String claims = "{\"org\": \"$(MCP_ADMIN_PORT) $$ \\\" é: #\", \"id\": 9007199254740993}";
        release.install(example(
                "sidecar",
                "--set-file",
                "policy.content=" + Folders.write(scratch.resolve("policy.json"), policy),
                "--set-file",
                "auth.sharedToken.claims=" + Folders.write(scratch.resolve("claims.json"), claims),
                "--set-json",
                "settings.MCP_HTTP_MAX_BODY_BYTES=4194304"));

        assertThat(release.configMap("porthole-policy")).containsEntry("policy.json", policy);
        assertThat(new Kubelet(release, release.admitPodOf(release.deployment()), scratch).environmentOf("porthole"))
                .containsEntry("MCP_CALLER_CLAIMS", claims)
                .containsEntry("MCP_HTTP_MAX_BODY_BYTES", "4194304");
    }

    @Test
    void theGatewaysObjectsSelectItsPodsButNotTheTestPod() {
        release.install(example("gateway"));
        String pod =
                release.admitPodOf(release.deployment()).at("/metadata/name").asString();
        release.admitTestPod();

        JsonNode service = release.get("v1", "services/porthole").get("spec");
        for (JsonNode labels : List.of(
                service.get("selector"),
                release.get("policy/v1", "poddisruptionbudgets/porthole").at("/spec/selector/matchLabels"),
                networkPolicy().at("/podSelector/matchLabels"))) {
            assertThat(selected("pods", labels)).containsExactly(pod);
        }
        assertThat(service.get("ports").findValuesAsString("targetPort")).containsExactly("mcp");
        assertThat(release.get("networking.k8s.io/v1", "ingresses/porthole")
                        .get("spec")
                        .findValue("service"))
                .isEqualTo(parse("{name: 'porthole', port: {name: 'mcp'}}"));
        assertThat(release.get("autoscaling/v2", "horizontalpodautoscalers/porthole")
                        .at("/spec/scaleTargetRef"))
                .isEqualTo(parse("{apiVersion: 'apps/v1', kind: 'Deployment', name: 'porthole'}"));
    }

    @Test
    void aNetworkPolicyWithNoPeersAdmitsOnlyTheTestPod() {
        release.install(example("gateway", "--set-json", "networkPolicy.clients=[],networkPolicy.monitors=[]"));
        release.admitPodOf(release.deployment());
        release.admitTestPod();

        JsonNode rules = networkPolicy().get("ingress");
        assertThat(rules).hasSize(1);
        assertThat(rules.at("/0/from")).hasSize(1);
        assertThat(selected("pods", rules.at("/0/from/0/podSelector/matchLabels")))
                .containsExactly("porthole-test");
    }

    @Test
    void theServiceMonitorFindsTheAdminPortOnAServiceOfItsOwn() {
        ControlPlane cluster = ControlPlane.shared();
        String definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
        cluster.create(definitions, Folders.read(Helm.FIXTURES.resolve("servicemonitor-crd.yaml")));
        Waiting.until(
                "the kind is served", () -> cluster.get("/apis").toString().contains("monitoring.coreos.com"));

        release.install(example("gateway", "--set", "serviceMonitor.enabled=true,service.type=LoadBalancer"));

        JsonNode monitor = release.get("monitoring.coreos.com/v1", "servicemonitors/porthole")
                .get("spec");
        JsonNode admin = release.get("v1", "services/porthole-admin").get("spec");
        assertThat(selected("services", monitor.at("/selector/matchLabels"))).contains("porthole-admin");
        assertThat(monitor.at("/endpoints/0/port")).isEqualTo(admin.at("/ports/0/name"));
        assertThat(admin.get("type").asString()).isEqualTo("ClusterIP");
    }

    @Test
    void thePodTakesTheOptionalValues() {
        Path values = Folders.write(scratch.resolve("values.yaml"), """
                image: {digest: "sha256:%s"}
                imagePullSecrets: [{name: registry}]
                mongodb: {tlsSecret: mongodb-ca}
                probes: {readiness: null}
                podLabels: {team: data, app.kubernetes.io/name: other}
                podAnnotations: {note: "yes"}
                nodeSelector: {pool: agents}
                tolerations: [{key: agents, operator: Exists}]
                affinity: {podAntiAffinity: {}}
                topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
                extraEnv: [{name: TZ, value: UTC}]
                extraVolumes: [{name: audit, emptyDir: {}}]
                extraVolumeMounts: [{name: audit, mountPath: /var/audit}]
                agent:
                  volumes: [{name: work, emptyDir: {}}]
                  container: {volumeMounts: [{name: work, mountPath: /work}]}
                """.formatted("0".repeat(64)));

        JsonNode pod = release.admitPodOf(release.install(example("sidecar", "--values", values.toString()))
                .deployment());

        JsonNode sidecar = pod.at("/spec/initContainers/0");
        assertThat(sidecar.get("image").asString()).endsWith("/porthole@sha256:" + "0".repeat(64));
        assertThat(sidecar.has("readinessProbe")).isFalse();
        assertThat(sidecar.findValuesAsString("mountPath")).contains("/etc/porthole/mongodb-tls", "/var/audit");
        assertThat(sidecar.get("env").findValuesAsString("name")).contains("TZ");
        assertThat(pod.at("/metadata/labels/team").asString()).isEqualTo("data");
        assertThat(pod.get("spec").propertyNames())
                .contains("imagePullSecrets", "nodeSelector", "affinity", "topologySpreadConstraints");
    }

    private JsonNode networkPolicy() {
        return release.get("networking.k8s.io/v1", "networkpolicies/porthole").get("spec");
    }

    private List<String> selected(String resource, JsonNode labels) {
        String selector = labels.propertyStream()
                .map(label -> label.getKey() + "=" + label.getValue().asString())
                .collect(joining(","));
        return release.get("v1", resource + "?labelSelector=" + selector)
                .get("items")
                .valueStream()
                .map(item -> item.at("/metadata/name").asString())
                .toList();
    }
}

package dev.porthole.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.demo.process.Folders;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A Helm release in a namespace of its own, which enforces the restricted Pod Security level. */
final class Release {
    /** The release's name, and so the name of the chart's Deployment and Service. */
    static final String NAME = "porthole";

    private static final AtomicInteger COUNT = new AtomicInteger();

    private final ControlPlane cluster = ControlPlane.shared();
    private final String namespace = "team-" + COUNT.incrementAndGet();

    Release() {
        ObjectNode restricted = named(namespace);
        restricted.withObject("/metadata/labels").put("pod-security.kubernetes.io/enforce", "restricted");
        cluster.create("/api/v1/namespaces", restricted.toString());
        // A controller would add these two to every namespace.
        cluster.create(path("v1", "serviceaccounts"), named("default").toString());
        addConfigMap("kube-root-ca.crt", Map.of("ca.crt", Folders.read(cluster.certificate())));
    }

    String namespace() {
        return namespace;
    }

    /** Installs, or upgrades. */
    Release install(List<String> chartAndFlags) {
        cluster.helm().run("upgrade --install " + NAME + " --namespace " + namespace, chartAndFlags);
        return this;
    }

    /** Installs the fixture that stands for a user's own chart, with the packaged chart as its dependency. */
    Release installParentChart(Path scratch, String... flags) {
        Path parent = Helm.FIXTURES.resolve("parent");
        for (String file : List.of("Chart.yaml", "values.yaml", "templates/job.yaml")) {
            scratch.resolve(file).getParent().toFile().mkdirs();
            Folders.write(scratch.resolve(file), Folders.read(parent.resolve(file)));
        }
        Helm.OFFLINE.run(
                "package",
                List.of(
                        Helm.CHART.toString(),
                        "--destination",
                        scratch.resolve("charts").toString()));
        return install(
                Stream.concat(Stream.of(scratch.toString()), Stream.of(flags)).toList());
    }

    JsonNode get(String apiVersion, String resource) {
        return cluster.get(path(apiVersion, resource));
    }

    JsonNode deployment() {
        return get("apps/v1", "deployments/" + NAME);
    }

    /** Submits a pod of a workload, as its controller would. Only pods are judged by Pod Security admission. */
    JsonNode admitPodOf(JsonNode workload) {
        ObjectNode pod = (ObjectNode) workload.at("/spec/template").deepCopy();
        pod.withObject("/metadata").put("generateName", "pod-");
        return cluster.create(path("v1", "pods"), pod.toString());
    }

    /** Submits the pod of {@code helm test}. */
    JsonNode admitTestPod() {
        String hooks = cluster.helm().run("get hooks " + NAME, List.of("--namespace", namespace));
        return cluster.create(path("v1", "pods"), hooks);
    }

    void addConfigMap(String name, Map<String, String> data) {
        cluster.create(path("v1", "configmaps"), holding(name, "data", data));
    }

    void addSecret(String name, Map<String, String> data) {
        cluster.create(path("v1", "secrets"), holding(name, "stringData", data));
    }

    void replaceSecret(String name, Map<String, String> data) {
        cluster.replace(path("v1", "secrets/" + name), holding(name, "stringData", data));
    }

    Map<String, String> configMap(String name) {
        Map<String, String> data = new TreeMap<>();
        get("v1", "configmaps/" + name)
                .get("data")
                .properties()
                .forEach(entry -> data.put(entry.getKey(), entry.getValue().asString()));
        return data;
    }

    Map<String, String> secret(String name) {
        Map<String, String> data = new TreeMap<>();
        get("v1", "secrets/" + name)
                .get("data")
                .properties()
                .forEach(entry -> data.put(
                        entry.getKey(),
                        new String(Base64.getDecoder().decode(entry.getValue().asString()), UTF_8)));
        return data;
    }

    /** A token of the default service account. With no audience, it is for the API server. */
    String serviceAccountToken(String... audiences) {
        ObjectNode request = JsonNodeFactory.instance.objectNode();
        List.of(audiences).forEach(request.withArray("/spec/audiences")::add);
        return cluster.create(path("v1", "serviceaccounts/default/token"), request.toString())
                .at("/status/token")
                .asString();
    }

    private String path(String apiVersion, String resource) {
        return (apiVersion.equals("v1") ? "/api/" : "/apis/") + apiVersion + "/namespaces/" + namespace + "/"
                + resource;
    }

    private static ObjectNode named(String name) {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        object.putObject("metadata").put("name", name);
        return object;
    }

    private static String holding(String name, String field, Map<String, String> data) {
        ObjectNode object = named(name);
        data.forEach(object.putObject(field)::put);
        return object.toString();
    }
}

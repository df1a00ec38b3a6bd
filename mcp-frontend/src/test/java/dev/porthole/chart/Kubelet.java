package dev.porthole.chart;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Programs;
import dev.porthole.demo.process.Project;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Does a kubelet's work for one admitted pod, with local processes. It departs from the pod in three ways: mounts are
 * under a scratch folder, 0.0.0.0 becomes loopback, and the API server's name becomes its loopback address.
 */
final class Kubelet {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\((\\w+)\\)");

    private final Release release;
    private final JsonNode spec;
    private final Path root;

    Kubelet(Release release, JsonNode pod, Path root) {
        this.release = release;
        this.spec = pod.get("spec");
        this.root = root;
    }

    Porthole startPorthole() throws IOException {
        JsonNode container = container("porthole");
        assertThat(container.has("command") || container.has("args"))
                .as("the image's entry point, with no arguments, is the launcher")
                .isFalse();
        syncVolumes();
        Launcher launcher = new Launcher().set("JAVA_OPTS", "--limit-modules=" + imageModules());
        environmentOf("porthole").forEach((name, value) -> launcher.set(name, localised(value)));
        return launcher.http();
    }

    /** The Java modules of the image. */
    private static String imageModules() {
        Matcher modules = Pattern.compile("ARG MODULES=(\\S+)")
                .matcher(Folders.read(Project.root().resolve("Dockerfile")));
        assertThat(modules.find()).isTrue();
        return modules.group(1);
    }

    private String localised(String value) {
        if (value.equals("0.0.0.0")) {
            return Loopback.HOST;
        }
        return value.startsWith("/")
                ? root + value
                : value.replace(
                        "https://kubernetes.default.svc", ControlPlane.shared().url());
    }

    Map<String, String> environmentOf(String container) {
        Map<String, String> environment = new LinkedHashMap<>();
        for (JsonNode variable : container(container).path("env")) {
            JsonNode secret = variable.at("/valueFrom/secretKeyRef");
            String value = secret.isMissingNode()
                    ? expand(variable.path("value").asString(), environment)
                    : release.secret(secret.get("name").asString())
                            .get(secret.get("key").asString());
            environment.put(variable.get("name").asString(), value);
        }
        return environment;
    }

    private static String expand(String text, Map<String, String> environment) {
        return REFERENCE
                .matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(
                        match.group(1) == null ? "$" : environment.getOrDefault(match.group(1), match.group())));
    }

    /** The HTTP status of a probe, such as {@code livenessProbe}. */
    int probe(String probe) {
        JsonNode container = container("porthole");
        JsonNode get = container.get(probe).get("httpGet");
        JsonNode port =
                named(container.get("ports").valueStream(), get.get("port").asString());
        // A kubelet calls the pod's address, never a name that the Host check knows.
        return Curl.fetch(
                        "http://" + Loopback.HOST + ":" + port.get("containerPort")
                                + get.get("path").asString(),
                        "-H",
                        "Host: 192.0.2.9:" + port.get("containerPort"))
                .status();
    }

    /** Runs the client of the {@code helm test} pod. Its calls to the Service go to the given loopback port. */
    String runTestClient(int servicePort) {
        JsonNode client = container("client");
        Map<String, String> environment = environmentOf("client");
        String service = Release.NAME + "." + release.namespace() + ".svc";
        assertThat(URI.create(environment.get("PORTHOLE_URL")).getHost()).isIn(service, Loopback.HOST);
        Folders.write(
                root.resolve(".curlrc"),
                "noproxy = \"*\"\nconnect-to = \"%s::%s:%d\"\n".formatted(service, Loopback.HOST, servicePort));
        ProcessBuilder builder = new ProcessBuilder(client.get("command")
                .valueStream()
                .map(word -> expand(word.asString(), environment))
                .toList());
        builder.environment().putAll(environment);
        builder.environment().put("CURL_HOME", root.toString());
        return Programs.run(builder);
    }

    /** Writes the Porthole container's volumes from the API server's present objects. */
    void syncVolumes() throws IOException {
        for (JsonNode mount : container("porthole").get("volumeMounts")) {
            assertThat(mount.has("subPath"))
                    .as("a subPath mount is never updated")
                    .isFalse();
            JsonNode volume =
                    named(spec.get("volumes").valueStream(), mount.get("name").asString());
            Map<String, String> files = new HashMap<>();
            volume.at("/projected/sources").forEach(source -> files.putAll(filesOf(source)));
            swapIn(Path.of(root + mount.get("mountPath").asString()), files);
        }
    }

    private Map<String, String> filesOf(JsonNode source) {
        if (source.has("serviceAccountToken")) {
            return Map.of(source.at("/serviceAccountToken/path").asString(), release.serviceAccountToken());
        }
        JsonNode reference = source.iterator().next();
        String name = reference.get("name").asString();
        Map<String, String> data = source.has("secret") ? release.secret(name) : release.configMap(name);
        if (!reference.has("items")) {
            return data;
        }
        return reference
                .get("items")
                .valueStream()
                .collect(toMap(
                        item -> item.get("path").asString(),
                        item -> data.get(item.get("key").asString())));
    }

    /** The kubelet's layout: each file links through {@code ..data}, a link that one rename replaces. */
    private static void swapIn(Path mount, Map<String, String> files) throws IOException {
        Path version = Files.createTempDirectory(Files.createDirectories(mount), "..");
        files.forEach((name, text) -> Folders.write(version.resolve(name), text));
        Path link = Files.createSymbolicLink(mount.resolve("..data_tmp"), version.getFileName());
        Files.move(link, mount.resolve("..data"), ATOMIC_MOVE);
        for (String name : files.keySet()) {
            if (!Files.isSymbolicLink(mount.resolve(name))) {
                Files.createSymbolicLink(mount.resolve(name), Path.of("..data", name));
            }
        }
    }

    private JsonNode container(String name) {
        return named(
                Stream.of("initContainers", "containers")
                        .flatMap(list -> spec.path(list).valueStream()),
                name);
    }

    private static JsonNode named(Stream<JsonNode> items, String name) {
        return items.filter(item -> item.get("name").asString().equals(name))
                .findFirst()
                .orElseThrow();
    }
}

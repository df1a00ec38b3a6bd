package dev.porthole.chart;

import static dev.porthole.demo.process.Loopback.HOST;

import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Child;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A real kube-apiserver and etcd, on loopback alone, with no nodes and no controllers. They end with the JVM. */
final class ControlPlane {
    private static @Nullable ControlPlane shared;

    private final Path folder = Folders.temporary("kubernetes");
    private final String adminToken = UUID.randomUUID().toString();
    private final int port = Loopback.freePort();

    private ControlPlane() {
        Child apiServer = startApiServer(startEtcd());
        Waiting.until("the API server is ready", () -> {
            if (!apiServer.process().isAlive()) {
                throw new IllegalStateException(Folders.read(folder.resolve("API_SERVER.log")));
            }
            return Loopback.accepts(port) && request("/readyz").status() == 200;
        });
        Folders.write(folder.resolve("kubeconfig"), """
                apiVersion: v1
                kind: Config
                current-context: test
                contexts: [{name: test, context: {cluster: test, user: test}}]
                clusters: [{name: test, cluster: {server: "%s", certificate-authority: "%s"}}]
                users: [{name: test, user: {token: "%s"}}]
                """.formatted(url(), certificate(), adminToken));
    }

    static synchronized ControlPlane shared() {
        if (shared == null) {
            shared = new ControlPlane();
        }
        return shared;
    }

    private String startEtcd() {
        int clientPort = Loopback.freePort();
        String clients = "http://" + HOST + ":" + clientPort;
        String peers = "http://" + HOST + ":" + Loopback.freePort();
        start(
                Tools.ETCD,
                "--data-dir=" + folder.resolve("etcd"),
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers);
        Waiting.until("etcd listens", () -> Loopback.accepts(clientPort));
        return clients;
    }

    private Child startApiServer(String etcd) {
        Path signingKey = Folders.write(folder.resolve("signing.key"), newPrivateKey());
        Path users = Folders.write(folder.resolve("users.csv"), adminToken + ",admin,1,system:masters\n");
        return start(
                Tools.API_SERVER,
                "--etcd-servers=" + etcd,
                "--bind-address=" + HOST,
                "--advertise-address=" + HOST,
                "--external-hostname=" + HOST,
                // The reconciler would refuse to advertise a loopback address.
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--cert-dir=" + folder,
                "--token-auth-file=" + users,
                "--authorization-mode=RBAC",
                "--service-cluster-ip-range=192.0.2.0/24",
                "--service-account-issuer=" + url(),
                "--service-account-key-file=" + signingKey,
                "--service-account-signing-key-file=" + signingKey);
    }

    private Child start(Tools tool, String... flags) {
        ProcessBuilder builder = new ProcessBuilder(tool.path())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(tool + ".log").toFile());
        builder.command().addAll(List.of(flags));
        // ETCD_ variables and proxy settings could send either program elsewhere.
        builder.environment().clear();
        return Child.start(builder, folder);
    }

    private static String newPrivateKey() {
        try {
            byte[] key = KeyPairGenerator.getInstance("RSA")
                    .generateKeyPair()
                    .getPrivate()
                    .getEncoded();
            return "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                    + "\n-----END PRIVATE KEY-----\n";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Also the issuer of its service-account tokens. */
    String url() {
        return "https://" + HOST + ":" + port;
    }

    /** Its certificate for loopback, followed by the authority that signed it. */
    Path certificate() {
        return folder.resolve("apiserver.crt");
    }

    Path certificateKey() {
        return folder.resolve("apiserver.key");
    }

    Helm helm() {
        return new Helm(folder.resolve("kubeconfig"));
    }

    JsonNode get(String path) {
        return answer(request(path));
    }

    /** Posts YAML or JSON. Throws with the server's reason if it refuses. */
    JsonNode create(String path, String object) {
        return answer(request(
                path + "?fieldValidation=Strict", "-H", "Content-Type: application/yaml", "--data-binary", object));
    }

    JsonNode replace(String path, String object) {
        return answer(request(path, "-X", "PUT", "-H", "Content-Type: application/yaml", "--data-binary", object));
    }

    private Curl request(String path, String... flags) {
        Stream<String> login = Stream.of("--cacert", certificate().toString(), "--oauth2-bearer", adminToken);
        return Curl.fetch(url() + path, Stream.concat(login, Stream.of(flags)).toArray(String[]::new));
    }

    private static JsonNode answer(Curl reply) {
        if (reply.status() / 100 != 2) {
            throw new IllegalStateException("The API server answered " + reply.status() + ": " + reply.body());
        }
        return Reply.parse(reply.body());
    }
}

package dev.porthole.demo.mongo;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.mongodb.MongoDBContainer;

/** MongoDB in a container. Testcontainers removes it when the JVM ends. */
final class DockerMongo {
    private static final int PORT = 27017;

    private final MongoDBContainer container = new MongoDBContainer("mongo:" + MongoBinaries.version());

    /** Testcontainers is slow and loud where it finds no engine, so it is asked only where there is a sign of one. */
    static boolean isAvailable() {
        String home = System.getProperty("user.home");
        boolean sign = Programs.variable("DOCKER_HOST").isPresent()
                || Stream.of(
                                Path.of("/var/run/docker.sock"),
                                Path.of(home, ".docker/run/docker.sock"),
                                Path.of(home, ".docker/desktop/docker.sock"),
                                Path.of(Programs.variable("XDG_RUNTIME_DIR").orElse("/run"), "docker.sock"))
                        .anyMatch(Files::exists);
        return sign && DockerClientFactory.instance().isDockerAvailable();
    }

    DockerMongo(List<String> flags) {
        List<String> all = new ArrayList<>(MongoProcess.SERVER_FLAGS);
        all.addAll(MongoProcess.withSmallCache(flags));
        container
                .withCommand(all.toArray(String[]::new))
                .withCreateContainerCmdModifier(create -> Objects.requireNonNull(create.getHostConfig())
                        .withPortBindings(new PortBinding(Ports.Binding.bindIp(Loopback.HOST), ExposedPort.tcp(PORT))));
    }

    /** The image makes the account on a first, private start of the server, and then starts it again. */
    void requireLogin(String user, String password) {
        container
                .withEnv("MONGO_INITDB_ROOT_USERNAME", user)
                .withEnv("MONGO_INITDB_ROOT_PASSWORD", password)
                .waitingFor(Wait.forLogMessage("(?i).*waiting for connections.*", 2));
    }

    /** Returns the server's address. */
    String start() {
        container.start();
        return container.getHost() + ":" + container.getMappedPort(PORT);
    }

    void stop() {
        container.stop();
    }
}

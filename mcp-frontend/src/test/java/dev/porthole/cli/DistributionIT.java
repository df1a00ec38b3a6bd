package dev.porthole.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Programs;
import dev.porthole.demo.process.Project;
import dev.porthole.demo.process.Waiting;
import dev.porthole.transport.Depot;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tarball, unpacked outside the checkout and run as an MCP client runs it: with next to no environment. */
class DistributionIT {
    private static final String VERSION = System.getProperty("porthole.version");
    private static final String SHARED = " source: shared objects file";
    private static final Map<String, String> LOG_CLASSES = Map.of("JAVA_OPTS", "-Xlog:class+load:file=loaded.log");
    private static final String COUNT = """
            {"jsonrpc":"2.0","id":1,"method":"tools/call",\
            "params":{"name":"count","arguments":{"database":"depot","collection":"parts"}}}
            """;

    @TempDir
    Path folder;

    private Path home;
    private Path archives;
    private Path link;

    @BeforeEach
    void unpack() throws IOException {
        Path tarball = Project.root().resolve("mcp-frontend/target/porthole-" + VERSION + ".tar.gz");
        Path place = Files.createDirectory(folder.resolve("my programs"));
        Programs.run("tar", "-xzf", tarball.toString(), "-C", place.toString());
        home = place.resolve("porthole-" + VERSION);
        archives = home.resolve("lib/archives");
        Path first = Files.createSymbolicLink(folder.resolve("first"), folder.relativize(home.resolve("bin/porthole")));
        link = Files.createSymbolicLink(
                Files.createDirectory(folder.resolve("bin")).resolve("porthole"), first);
        Files.writeString(folder.resolve("policy.json"), Depot.POLICY);
    }

    @Test
    void theFirstStartMakesAnArchiveThatTheNextUses() throws Exception {
        assertAnswers(Map.of());
        Waiting.until("the archive is made", () -> files().size() == 1 && Files.isRegularFile(files().get(0)));

        assertAnswers(LOG_CLASSES);

        assertThat(folder.resolve("loaded.log")).content().contains("dev.porthole.cli.Main" + SHARED);

        Path archive = files().get(0);
        byte[] whole = Files.readAllBytes(archive);
        Files.delete(archive);
        Files.writeString(
                archive, "made by another JDK".repeat(whole.length / 10).substring(0, whole.length));
        assertAnswers(Map.of());

        Files.write(archive, Arrays.copyOf(whole, whole.length / 2));
        assertAnswers(Map.of());
        Waiting.until(
                "the cut archive is replaced",
                () -> files().size() == 1 && files().get(0).toFile().length() > whole.length / 2);
    }

    @Test
    void theBuildsOwnLauncherStartsFromItsArchiveAndLoadsNoLibraryThatIsNotConfigured() throws Exception {
        link = Project.launcher();

        assertAnswers(LOG_CLASSES);

        assertThat(folder.resolve("loaded.log"))
                .content()
                .contains("dev.porthole.cli.Main" + SHARED)
                .doesNotContain("picocli", "databind", "nimbusds", "bouncycastle", "prometheus.metrics");
    }

    @Test
    void itStartsWhereNoArchiveCanBeWrittenAndUnderAnotherCollector() throws Exception {
        Files.createFile(archives);

        assertAnswers(Map.of("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC"));
    }

    @Test
    void helpAndVersionNeedNoSettings() throws IOException {
        Files.createFile(archives);

        assertThat(Programs.run(link.toString(), "--version")).endsWith("porthole " + VERSION + "\n");
        assertThat(Programs.run(link.toString(), "--help")).contains("Usage: porthole", "MONGODB_URI");
        assertThat(Programs.run(link.toString(), "help", "check")).contains("Usage: porthole check");
        assertThat(home.resolve("bin/porthole.cmd")).content().contains("dev.porthole.cli.Main %*\r\n");
        assertThat(home.resolve("LICENSE")).isNotEmptyFile();
    }

    private void assertAnswers(Map<String, String> more) throws Exception {
        Path log = folder.resolve("stderr.log");
        ProcessBuilder builder =
                new ProcessBuilder(link.toString()).directory(folder.toFile()).redirectError(log.toFile());
        builder.environment().keySet().retainAll(List.of("PATH", "JAVA_HOME"));
        builder.environment().putAll(more);
        builder.environment()
                .putAll(Map.of(
                        "MONGODB_URI", Depot.uri(),
                        "MONGODB_ALLOWED_DATABASES", Depot.NAME,
                        "MONGODB_CONNECT_TIMEOUT_MS", "60000",
                        "MONGODB_QUERY_TIMEOUT_MS", "120000",
                        "MCP_CONFIG_PATH", "policy.json"));
        Process server = builder.start();
        try (OutputStream stdin = server.getOutputStream()) {
            stdin.write(COUNT.getBytes(UTF_8));
        }

        assertThat(server.inputReader(UTF_8).lines().toList())
                .as(Files.readString(log))
                .extracting(
                        line -> Reply.parse(line).at("/result/content/0/text").asString())
                .containsExactly("{\"count\":120}");
        assertThat(server.waitFor()).isZero();
    }

    private List<Path> files() {
        if (!Files.isDirectory(archives)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(archives)) {
            return files.toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

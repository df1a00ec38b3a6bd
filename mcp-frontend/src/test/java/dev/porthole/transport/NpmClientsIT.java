package dev.porthole.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Programs;
import dev.porthole.demo.process.Project;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** The TypeScript clients, on which most MCP hosts are built. Needs Node 26 or later. */
@Tag("interop")
class NpmClientsIT {
    private static final Path FOLDER = Project.root().resolve("mcp-frontend/target/npm-clients");

    private static Porthole http;

    @BeforeAll
    static void install() throws IOException {
        Files.createDirectories(FOLDER);
        try (InputStream script = NpmClientsIT.class.getResourceAsStream("/interop/client.mjs")) {
            Files.write(FOLDER.resolve("client.mjs"), script.readAllBytes());
        }
        Programs.run(
                "npm",
                "install",
                "--prefix=" + FOLDER,
                "--no-audit",
                "--no-fund",
                "--no-update-notifier",
                "--no-package-lock",
                "--ignore-scripts",
                "@modelcontextprotocol/sdk@1.32.3",
                "@modelcontextprotocol/client@2.6.0");
        http = Depot.launcher().http();
    }

    @AfterAll
    static void stop() {
        http.close();
    }

    @ParameterizedTest
    @CsvSource({"1, stdio", "1, http", "legacy, stdio", "legacy, http", "auto, stdio", "auto, http"})
    void theClientListsAndCallsToolsAndReadsResources(String mode, String transport) {
        Object target = transport.equals("http") ? http.url() : Project.launcher();
        ProcessBuilder node = new ProcessBuilder("node", "client.mjs", mode, target.toString());
        node.environment().keySet().removeIf(name -> name.matches("MCP_.*|MONGODB_.*"));
        node.environment()
                .putAll(Map.of(
                        "TOKEN", http.token(),
                        "MONGODB_URI", Depot.uri(),
                        "MONGODB_ALLOWED_DATABASES", Depot.NAME,
                        "MCP_CONFIG_PATH", http.policyFile().toString()));

        ObjectNode expected = (ObjectNode) Reply.parse("""
                {server: 'porthole', tools: ['find', 'aggregate', 'count', 'distinct', 'describe'], refused: true,
                 resources: 4, templates: 1, fields: ['code', 'label'], errors: []}""");
        assertThat(Reply.parse(Programs.run(node.directory(FOLDER.toFile()))))
                .isEqualTo(expected.put("label", Depot.LABEL).put("modern", mode.equals("auto")));
    }
}

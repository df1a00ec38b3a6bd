package dev.porthole.conformance;

import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.CondaForge;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The MCP project's conformance tool, installed from npm into the cache folder. */
final class ConformanceTool {
    // The first line of releases that knows protocol revision 2026-07-28.
    static final String VERSION = "0.2.0-alpha.12";

    private static final String PACKAGE = "@modelcontextprotocol/conformance";
    private static final Pattern LISTED = Pattern.compile("- (\\S+) \\[(.+)]");

    private final String node = findNode();
    private final Path prefix = Programs.cache().resolve("conformance-" + VERSION);
    private final Path script = prefix.resolve("node_modules/" + PACKAGE + "/dist/index.js");

    record Scenario(String name, String revision) {}

    ConformanceTool() {
        // npm writes the lock file last, so an interrupted install is done again.
        if (!Files.exists(prefix.resolve("package-lock.json"))) {
            Programs.run(
                    "npm",
                    "install",
                    "--ignore-scripts",
                    "--no-audit",
                    "--no-update-notifier",
                    "--prefix",
                    prefix.toString(),
                    PACKAGE + "@" + VERSION);
        }
    }

    /** Every server scenario, once for each protocol revision that it belongs to. */
    List<Scenario> scenarios() {
        return LISTED.matcher(Programs.run(node, script.toString(), "list", "--server"))
                .results()
                .flatMap(line ->
                        Stream.of(line.group(2).split(",")).map(revision -> new Scenario(line.group(1), revision)))
                .toList();
    }

    /** The checks that a scenario made, each with an id and a status. */
    List<JsonNode> run(Scenario scenario, String url, Path results) throws IOException {
        Path log = results.resolve("tool.log");
        // The exit status says only that some check failed.
        new ProcessBuilder(
                        node,
                        script.toString(),
                        "server",
                        "--url",
                        url,
                        "--scenario",
                        scenario.name(),
                        "--spec-version",
                        scenario.revision(),
                        "--timeout",
                        "120000",
                        "--output-dir",
                        results.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .onExit()
                .join();
        try (Stream<Path> files = Files.walk(results)) {
            Path checks = files.filter(file -> file.endsWith("checks.json"))
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException(Folders.read(log)));
            return Reply.parse(Folders.read(checks)).valueStream().toList();
        }
    }

    /** The machine's own Node if it is new enough for the tool, else conda-forge's. */
    private static String findNode() {
        return Programs.onPath("node")
                .filter(own -> Programs.run(own.toString(), "--print", "parseInt(process.versions.node) >= 26")
                        .contains("true"))
                .or(new CondaForge("nodejs", "26", "node")::install)
                .orElseThrow(() -> new IllegalStateException(
                        "Put Node 26 or later on PATH, or install micromamba, which will fetch it."))
                .toString();
    }
}

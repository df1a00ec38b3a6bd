package dev.porthole.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.conformance.ConformanceTool.Scenario;
import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.mongo.LocalMongo;
import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Project;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Runs the scenarios that the manual says Porthole passes, so that the page cannot drift from the truth. */
@Tag("interop")
class ConformanceIT {
    private static final String MANUAL = Folders.read(Project.root().resolve("docs/conformance.md"));

    private static Porthole porthole;
    private static TokenRelay relay;
    private static ConformanceTool tool;

    @BeforeAll
    static void start() throws IOException {
        tool = new ConformanceTool();
        porthole = Launcher.of(LocalMongo.shared().uri(), "conformance")
                .policy("""
                        {"version": 1, "databases": {"conformance": {"collections": {"orders": {"allowedFields": ["number"]}}}}}""")
                .http();
        relay = new TokenRelay(porthole.url().getPort(), porthole.token());
    }

    @AfterAll
    static void stop() throws IOException {
        relay.close();
        porthole.close();
    }

    static Stream<Scenario> applicableScenarios() {
        return tool.scenarios().stream().filter(scenario -> isListed("Scenarios that pass", scenario.name()));
    }

    @ParameterizedTest
    @MethodSource("applicableScenarios")
    void anApplicableScenarioPasses(Scenario scenario, @TempDir Path results) throws IOException {
        List<JsonNode> checks = tool.run(scenario, relay.url(), results);

        assertThat(checks)
                .filteredOn(check ->
                        !isListed("Checks that do not apply", check.get("id").asString()))
                .as(scenario.toString())
                .anyMatch(check -> hasStatus(check, "SUCCESS"))
                .filteredOn(check -> hasStatus(check, "FAILURE") || hasStatus(check, "WARNING"))
                .isEmpty();
    }

    @Test
    void theManualAccountsForEveryScenarioOnce() {
        assertThat(MANUAL).contains(ConformanceTool.VERSION);
        assertThat(tool.scenarios())
                .isNotEmpty()
                .allMatch(scenario -> isListed("Scenarios that pass", scenario.name())
                        != isListed("Scenarios that do not apply", scenario.name()));
    }

    private static boolean hasStatus(JsonNode check, String status) {
        return check.get("status").asString().equals(status);
    }

    /** Whether the first column of a section's table has the name. A star stands for any ending. */
    private static boolean isListed(String heading, String name) {
        String section = MANUAL.split("## " + heading)[1].split("\n## ")[0];
        return section.lines()
                .filter(line -> line.startsWith("| `"))
                .flatMap(row ->
                        Pattern.compile("`(.+?)`").matcher(row.split("\\|")[1]).results())
                .anyMatch(listed -> name.matches(listed.group(1).replace("*", ".*")));
    }
}

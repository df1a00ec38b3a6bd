package dev.porthole.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.client.Reply;
import dev.porthole.demo.process.Project;
import dev.porthole.demo.tour.KeptShop;
import dev.porthole.demo.tour.Shop;
import dev.porthole.demo.tour.Tour;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class TourIT {
    private static String tour;
    private static List<String> leftRunning;

    @BeforeAll
    static void takeTheTour() {
        Set<ProcessHandle> before = ProcessHandle.current().descendants().collect(Collectors.toSet());
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        Tour.give(new PrintStream(printed, true, UTF_8));
        tour = printed.toString(UTF_8);
        leftRunning = ProcessHandle.current()
                .descendants()
                .filter(process -> !before.contains(process))
                .flatMap(process -> process.info().command().stream())
                .filter(command -> command.endsWith("mongod") || command.endsWith("java"))
                .toList();
    }

    @Test
    void theAnswersAreThoseOfTheOrdersInScope() {
        assertThat(stop(2)).contains("\"number\":\"ORD-2026-0118\"");
        assertThat(stop(3)).contains("{\"count\":113}");
        assertThat(stop(4)).contains("{\"count\":15}");
        assertThat(stop(5)).contains("\"revenue\"", "\"city\"");
    }

    @Test
    void noAnswerHoldsHiddenData() {
        assertThat(tour.lines().filter(line -> line.strip().startsWith("Answer")))
                .hasSize(5)
                .noneMatch(line -> line.matches(".*(" + Shop.SECRET + "|margin|cost|creditLimit|deleted).*"));
    }

    @Test
    void theProfilerShowsWhatPortholeAdded() {
        assertThat(line(stop(2), "MongoDB got")).contains("\"deleted\":{\"$nin\":[true,", "\"items.sku\"", "maxTimeMS");
    }

    @Test
    void aRefusedCallNeverReachesMongoDb() {
        for (int number = 6; number <= 9; number++) {
            assertThat(line(stop(number), "MongoDB got")).isEqualTo("nothing");
        }
    }

    @Test
    void aHiddenFieldIsRefusedInTheWordsForAMissingOne() {
        assertThat(line(stop(6), "Refusal").replace("margin", "profit")).isEqualTo(line(stop(7), "Refusal"));
    }

    @Test
    void nothingIsLeftRunning() {
        assertThat(leftRunning).isEmpty();
    }

    @Test
    void theConfigurationThatUpPrintsServesTheShop(@TempDir Path folder) throws IOException {
        KeptShop shop = new KeptShop(folder.resolve("shop"));
        try {
            JsonNode server = Reply.parse(KeptShop.clientConfiguration(Project.launcher(), shop.up()))
                    .at("/mcpServers/porthole");
            Launcher launcher = new Launcher();
            server.path("env").forEachEntry((name, value) -> launcher.set(name, value.asString()));

            assertThat(Path.of(server.path("command").asString())).isAbsolute().isExecutable();
            try (Porthole porthole = launcher.stdio()) {
                assertThat(porthole.call("count", "{database: 'shop', collection: 'invoices'}")
                                .text())
                        .isEqualTo("{\"count\":42}");
            }
        } finally {
            shop.down();
        }
    }

    private static String stop(int number) {
        return tour.split("\n\n")[number];
    }

    private static String line(String stop, String label) {
        return stop.lines()
                .map(String::strip)
                .filter(line -> line.startsWith(label))
                .findFirst()
                .orElseThrow()
                .substring(label.length())
                .strip();
    }
}

package dev.porthole.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.bench.Bench;
import dev.porthole.demo.bench.loads.Loads;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Keeps the benchmark working. It times nothing that is asserted. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "The benchmark reads /proc.")
class BenchIT {
    @Test
    void portholeAnswersEveryLoadAsTheHandWrittenQueryDoes() {
        String options = "--servers porthole --sections loads --setups tls-jwt --loads all"
                + " --seconds 0.05 --warmup 0 --connections 4 --rows 1000";
        ByteArrayOutputStream printed = new ByteArrayOutputStream();

        boolean right = Bench.run(List.of(options.split(" ")), new PrintStream(printed, true, UTF_8));

        String report = printed.toString(UTF_8);
        assertThat(right).as(report).isTrue();
        assertThat(Loads.names()).allMatch(load -> report.contains("| " + load + " | porthole |"));
    }
}

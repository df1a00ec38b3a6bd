package dev.porthole.demo.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.demo.bench.contenders.Setup;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchTest {
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final Report report = new Report(new PrintStream(printed, true, UTF_8));

    @Test
    void aTargetSaysByHowMuchItIsMetOrMissed() {
        report.atMost("CPU", "one", 60, 75, " µs");
        report.atMost("CPU", "page", 300, 200, " µs");
        report.atLeast("Rate", "page", 1800, 2400, "");
        report.atMost("Time", "none", 0, 10, " ms");

        assertThat(report.finish()).isTrue();
        assertThat(printed.toString(UTF_8))
                .contains(
                        "| CPU | one | 60 µs | 75 µs | met by 20% |",
                        "|  | page | 300 µs | 200 µs | **missed by 50%** |",
                        "| Rate | page | 1,800 | 2,400 | **missed by 25%** |",
                        "| Time | none | 0 ms | 10 ms | too short a run to tell |",
                        "Targets met: 1. Missed: 2.");
    }

    @Test
    void aPartThatFailsIsNamedAndFailsTheRun() {
        report.attempt("page", () -> {
            throw new IllegalStateException("wrong rows");
        });

        assertThat(report.finish()).isFalse();
        assertThat(printed.toString(UTF_8)).contains("page: wrong rows");
    }

    @Test
    void chosenLoadsRunInEveryChosenSetup() {
        Options options = Options.parse(
                List.of("--loads", "deep, one", "--setups=tls-jwt", "--seconds", "0.5", "--jvm", "-Da=b -Xss1m"));

        assertThat(options.setups()).containsExactly(Setup.TLS_JWT);
        assertThat(options.loadsFor(Setup.TLS_JWT)).containsExactly("one", "deep");
        assertThat(options.window()).isEqualTo(Duration.ofMillis(500));
        assertThat(options.javaOptions()).isEqualTo("-Da=b -Xss1m");
    }

    @ParameterizedTest
    @CsvSource({
        "--loads pages, --loads is pages",
        "--seconds soon, --seconds is soon",
        "--connections 0, --connections is 0",
        "--seed, --seed needs a value",
        "--second 1, Unknown option: --second"
    })
    void aBadOptionIsNamed(String arguments, String message) {
        assertThatThrownBy(() -> Options.parse(List.of(arguments.split(" "))))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }
}

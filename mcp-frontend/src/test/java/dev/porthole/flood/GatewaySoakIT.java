package dev.porthole.flood;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.bench.traffic.Usage;
import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Abuse at full size, under the chart's memory limit: {@code -Dporthole.soak=PT10M}. It prints times, and judges none. */
@EnabledIfSystemProperty(named = "porthole.soak", matches = ".+")
class GatewaySoakIT {
    private static final int LIMIT_MIB = 384;
    private static final int SAMPLES = 20;
    private static final int SLOW_QUERIES = 500;
    private static final Duration EACH_ALONE = Duration.ofSeconds(8);

    private final List<Flood> floods = new ArrayList<>();
    private Target target;
    private GoodCallers callers;

    @BeforeEach
    void start() throws IOException {
        target = new Target("-XX:MaxRAM=" + LIMIT_MIB + "m", 20_000);
        Waiting.until(
                "it answers", () -> target.askAnewToCount(target.token("first")).contains(Target.COUNTED));
        callers = new GoodCallers(target);
    }

    @AfterEach
    void judge() throws InterruptedException {
        try (Target stopping = target) {
            System.out.print(callers.stop());
            floods.forEach(Flood::close);
            List<String> log = stopping.porthole.log().lines().toList();
            System.out.printf(
                    "  peak %.0f MiB; failed logins wrote %d bytes; requests of each flood: %s%n",
                    usage().peakMiB(),
                    log.stream()
                            .filter(line -> line.contains("\"login\""))
                            .mapToLong(String::length)
                            .sum(),
                    floods.stream().map(flood -> flood.sent).toList());
            assertThat(callers.failures).isEmpty();
            assertThat(log).noneMatch(line -> line.contains("\"level\":\"error\""));
            assertThat(usage().peakMiB()).isLessThan(LIMIT_MIB);
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachAlone(Abuse abuse) throws InterruptedException {
        System.out.println(abuse);
        floods.add(abuse.start(target, abuse.connections));
        Thread.sleep(EACH_ALONE.toMillis());

        assertThat(target.porthole.process().isAlive()).isTrue();
    }

    @Test
    void allAtOnce() throws InterruptedException {
        System.out.println("All at once");
        target.issuer.documents.compute("/realm/keys", (path, keys) -> keys.replace("[", "[{\"kty\":\"RSA\"},"));
        for (Abuse abuse : Abuse.values()) {
            floods.add(abuse.start(target, abuse.connections));
        }
        String slow = Abuse.post(target.token("slow"), Target.count("endless", "{}"));
        floods.add(new Flood(target.address(), SLOW_QUERIES, true, Abuse.always(slow)));

        List<Long> resident = new ArrayList<>();
        for (int i = 0; i < SAMPLES; i++) {
            target.issuer.tricklesOnce.set(true);
            Thread.sleep(Duration.parse(System.getProperty("porthole.soak")).toMillis() / SAMPLES);
            assertThat(target.porthole.process().isAlive()).isTrue();
            resident.add(Math.round(usage().residentMiB()));
        }

        System.out.println("  resident MiB: " + resident);
        assertThat(resident.get(SAMPLES - 1)).isLessThan(Collections.max(resident.subList(0, SAMPLES / 2)) * 105 / 100);
    }

    private Usage usage() {
        return Usage.of(List.of(target.porthole.process().toHandle()));
    }
}

package dev.porthole.flood;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.bench.traffic.Usage;
import dev.porthole.demo.process.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Every abuse at once, under the chart's memory limit: {@code -Dporthole.soak=PT10M}. It prints times, and judges none. */
@EnabledIfSystemProperty(named = "porthole.soak", matches = ".+")
class GatewaySoakIT {
    private static final int LIMIT_MIB = 384;
    private static final int SAMPLES = 10;
    private static final int SLOW_QUERIES = 500;

    private final ScheduledExecutorService callers = Executors.newScheduledThreadPool(5);
    private final Queue<String> failures = new ConcurrentLinkedQueue<>();
    private final List<Runnable> reports = new ArrayList<>();

    @Test
    void noGoodCallFailsAndMemoryDoesNotGrow() throws Exception {
        Duration length = Duration.parse(System.getProperty("porthole.soak"));
        List<Flood> floods = new ArrayList<>();
        List<Usage> usage = new ArrayList<>();
        try (Target target = new Target("-XX:MaxRAM=" + LIMIT_MIB + "m", 20_000)) {
            Waiting.until("it is ready", () -> target.probe("/readyz").equals("ok\n"));
            startGoodCallers(target);
            target.issuer.documents.compute("/realm/keys", (path, keys) -> keys.replace("[", "[{\"kty\":\"RSA\"},"));
            callers.scheduleAtFixedRate(() -> target.issuer.tricklesOnce.set(true), 20, 30, TimeUnit.SECONDS);
            try {
                for (Abuse abuse : Abuse.values()) {
                    floods.add(abuse.start(target, abuse.connections));
                }
                String slow = Abuse.post(target.token("slow"), Target.count("endless", "{}"));
                floods.add(new Flood(target.address(), SLOW_QUERIES, true, Abuse.always(slow)));
                for (int i = 0; i < SAMPLES; i++) {
                    Thread.sleep(length.toMillis() / SAMPLES);
                    assertThat(target.porthole.process().isAlive()).isTrue();
                    usage.add(Usage.of(List.of(target.porthole.process().toHandle())));
                    System.out.printf(
                            "%.0f MiB resident, %.0f connections dropped%n",
                            usage.get(i).residentMiB(), target.metric("porthole_connections_dropped_total"));
                }
            } finally {
                callers.shutdown();
                assertThat(callers.awaitTermination(2, TimeUnit.MINUTES)).isTrue();
                floods.forEach(Flood::close);
                reports.forEach(Runnable::run);
            }
            String log = target.porthole.log();
            System.out.printf(
                    "Peak %.0f MiB. Failed logins wrote %d bytes. Requests of each abuse: %s%n",
                    usage.get(SAMPLES - 1).peakMiB(),
                    log.lines()
                            .filter(line -> line.contains("\"login\""))
                            .mapToLong(String::length)
                            .sum(),
                    floods.stream().map(flood -> flood.sent).toList());
            assertThat(log.lines().filter(line -> line.contains("\"level\":\"error\"")))
                    .isEmpty();
        }
        assertThat(failures).isEmpty();
        assertThat(usage.get(SAMPLES - 1).peakMiB()).isLessThan(LIMIT_MIB);
        assertThat(usage.get(SAMPLES - 1).residentMiB())
                .isLessThan(usage.get(SAMPLES / 2 - 1).residentMiB() * 1.05);
    }

    private void startGoodCallers(Target target) {
        String kept = target.token("kept");
        String reconnecting = target.token("reconnecting");
        repeat("a kept connection", Target.COUNTED, () -> target.askToCount(kept));
        repeat("a new connection", Target.COUNTED, () -> target.askAnewToCount(reconnecting));
        repeat("a new token", Target.COUNTED, () -> target.askAnewToCount(target.token("new" + System.nanoTime())));
        repeat("/livez", "ok", () -> target.probe("/livez"));
    }

    private void repeat(String name, String expected, Supplier<String> call) {
        Queue<Long> millis = new ConcurrentLinkedQueue<>();
        Runnable timed = () -> {
            long began = System.nanoTime();
            String reply = call.get();
            millis.add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
            if (!reply.contains(expected)) {
                failures.add(name + ": " + reply);
            }
        };
        callers.scheduleWithFixedDelay(timed, 0, 100, TimeUnit.MILLISECONDS);
        reports.add(() -> {
            List<Long> sorted = millis.stream().sorted().toList();
            System.out.printf(
                    "%s: %d calls, median %d ms, p99 %d ms, longest %d ms, %d over a second%n",
                    name,
                    sorted.size(),
                    sorted.get(sorted.size() / 2),
                    sorted.get(sorted.size() * 99 / 100),
                    sorted.get(sorted.size() - 1),
                    sorted.stream().filter(each -> each > 1000).count());
        });
    }
}

package dev.porthole.cluster;

import static dev.porthole.plan.PoolCommands.read;
import static dev.porthole.plan.PoolCommands.readAll;
import static dev.porthole.plan.PoolCommands.slow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.command.CallFailure;
import dev.porthole.demo.mongo.MongoProcess;
import dev.porthole.demo.mongo.ReplicaSet;
import dev.porthole.demo.process.Waiting;
import dev.porthole.wire.CollectedRows;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetectorFactory;
import io.netty.util.concurrent.Future;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Run it alone, since leak detection must be set up before Netty's first buffer: {@code -Dporthole.soak=PT10M}. */
@EnabledIfSystemProperty(named = "porthole.soak", matches = ".+")
class SoakIT {
    private static final AtomicInteger LEAKS = new AtomicInteger();
    private static final List<String> OPTIONS =
            List.of("", "&compressors=zlib", "&compressors=snappy&readPreference=nearest&maxPoolSize=1");

    private final Map<String, Integer> outcomes = new ConcurrentHashMap<>();

    @BeforeAll
    static void countLeaks() {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
        ResourceLeakDetectorFactory.setResourceLeakDetectorFactory(new ResourceLeakDetectorFactory() {
            @Override
            @SuppressWarnings("deprecation") // The factory's one abstract method.
            public <T> ResourceLeakDetector<T> newResourceLeakDetector(Class<T> type, int interval, long maxActive) {
                return new ResourceLeakDetector<>(type, interval) {
                    @Override
                    protected boolean needReport() {
                        return true;
                    }

                    @Override
                    protected void reportTracedLeak(String resource, String records) {
                        System.out.println("leak: " + records);
                        LEAKS.incrementAndGet();
                    }
                };
            }
        });
    }

    @Test
    void faultsUnderLoadLeaveNoMemoryCursorOrConnectionBehind() throws Exception {
        Duration length = Duration.parse(System.getProperty("porthole.soak"));
        try (ReplicaSet set = ReplicaSet.start(3)) {
            Observed data = new Observed(set.client());
            data.fill("few", 250, "");
            data.fill("many", 2000, "");
            data.fill("large", 4, "wide ".repeat(40_000));
            List<PoolClient> clients = OPTIONS.stream()
                    .map(options -> new PoolClient(set.uri() + options, Duration.ofSeconds(3)))
                    .toList();

            soak(set, clients, length.dividedBy(5));
            long warm = memory();
            soak(set, clients, length.minus(length.dividedBy(5)));
            long last = memory();

            System.out.printf("soak: %s; heap and buffers went from %d to %d KiB%n", outcomes, warm >> 10, last >> 10);
            List<Observed> members = set.members().stream()
                    .map(member -> new Observed(member.client()))
                    .toList();
            Waiting.until(
                    "no cursor is left",
                    () -> members.stream()
                            .allMatch(member -> List.of("few", "many", "large").stream()
                                    .allMatch(collection ->
                                            member.workOn(collection).isEmpty())));
            clients.forEach(PoolClient::close);
            Waiting.until(
                    "no connection is left",
                    () -> members.stream().allMatch(member -> member.connectionsOfThePool() == 0));
            assertThat(outcomes).doesNotContainKeys("INTERNAL", "GATE");
            assertThat(last - warm).isLessThan(8 << 20);
            assertNoLeakButOneMadeOnPurpose();
        }
    }

    private void soak(ReplicaSet set, List<PoolClient> clients, Duration length) throws Exception {
        long end = System.nanoTime() + length.toNanos();
        ExecutorService callers = Executors.newCachedThreadPool();
        List<java.util.concurrent.Future<?>> running = new ArrayList<>();
        for (int caller = 0; caller < 2 * clients.size(); caller++) {
            PoolClient client = clients.get(caller % clients.size());
            Random random = new Random(caller);
            running.add(callers.submit(() -> {
                while (!callers.isShutdown()) {
                    call(client, random);
                    Thread.sleep(100);
                }
                return null;
            }));
        }
        for (int round = 0; System.nanoTime() - end < 0; round++) {
            Thread.sleep(5000);
            disturb(set, round);
            outcomes.merge("faults", 1, Integer::sum);
        }
        callers.shutdown();
        for (var caller : running) {
            caller.get();
        }
        clients.forEach(PoolClient::awaitIdle);
    }

    private static void disturb(ReplicaSet set, int round) throws InterruptedException {
        MongoProcess primary = set.primary();
        switch (round % 5) {
            case 0 -> set.stepDown();
            case 1 -> new Observed(primary.client()).failNext(5, "getMore", "closeConnection: true");
            case 2 -> {
                primary.kill();
                primary.restart();
            }
            case 3 -> {
                primary.freeze();
                Thread.sleep(5000);
                primary.thaw();
            }
            default -> primary.restart();
        }
        Waiting.until("the set is whole", () -> set.secondaries().size() == 2);
    }

    private void call(PoolClient client, Random random) throws InterruptedException {
        Duration timeout = Duration.ofSeconds(10);
        int kind = random.nextInt(40);
        CollectedRows rows = new CollectedRows(300_000, kind % 2 == 0 ? 1000 : 20);
        Future<Void> call = switch (kind) {
            case 0 -> client.start(slow("many", random.nextInt(2)), rows, Duration.ofMillis(50));
            case 1, 2 -> client.start(readAll("large"), rows, timeout);
            default -> client.start(read("few", "{}", 100), rows, timeout);
        };
        if (random.nextInt(20) == 0) {
            Thread.sleep(random.nextInt(3));
            call.cancel(false);
        }
        Throwable cause = call.await().cause();
        if (cause == null) {
            assertThat(rows.documents).hasSize(kind == 0 ? 0 : kind <= 2 ? 1 : kind % 2 == 0 ? 250 : 20);
        }
        String outcome = cause instanceof CallFailure failure
                ? failure.kind().name()
                : cause == null ? "answered" : call.isCancelled() ? "cancelled" : cause.getMessage();
        outcomes.merge(outcome, 1, Integer::sum);
    }

    private static long memory() {
        System.gc();
        var buffers = ((ByteBufAllocatorMetricProvider) ByteBufAllocator.DEFAULT).metric();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() + buffers.usedDirectMemory();
    }

    /** The leak that is made here shows that the detector was watching. */
    private static void assertNoLeakButOneMadeOnPurpose() {
        ByteBufAllocator.DEFAULT.directBuffer(1);
        Waiting.until("the detector reports", () -> {
            System.gc();
            ByteBuf probe = ByteBufAllocator.DEFAULT.directBuffer(1);
            probe.release();
            return LEAKS.get() > 0;
        });
        assertThat(LEAKS).hasValue(1);
    }
}

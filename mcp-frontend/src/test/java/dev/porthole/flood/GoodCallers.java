package dev.porthole.flood;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Callers that ask ten times a second, in each of the ways that a flood could hinder. */
final class GoodCallers {
    final Queue<String> failures = new ConcurrentLinkedQueue<>();

    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(4);
    private final Map<String, Queue<Long>> millis = new TreeMap<>();

    GoodCallers(Target target) {
        String kept = target.token("kept");
        String reconnecting = target.token("reconnecting");
        repeat("kept connection", Target.COUNTED, () -> target.askToCount(kept));
        repeat("new connection", Target.COUNTED, () -> target.askAnewToCount(reconnecting));
        repeat("new token", Target.COUNTED, () -> target.askAnewToCount(target.token("new" + System.nanoTime())));
        repeat("/livez", "ok", () -> target.probe("/livez"));
    }

    /** Gives their times. */
    String stop() throws InterruptedException {
        threads.shutdown();
        if (!threads.awaitTermination(2, TimeUnit.MINUTES)) {
            failures.add("a call did not end");
        }
        return millis.entrySet().stream()
                .map(way -> {
                    List<Long> sorted = way.getValue().stream().sorted().toList();
                    int calls = sorted.size();
                    return "  %s: %d calls; median %d, p99 %d, longest %d ms%n"
                            .formatted(
                                    way.getKey(),
                                    calls,
                                    sorted.get(calls / 2),
                                    sorted.get(calls * 99 / 100),
                                    sorted.get(calls - 1));
                })
                .collect(Collectors.joining());
    }

    private void repeat(String name, String expected, Supplier<String> call) {
        Queue<Long> times = new ConcurrentLinkedQueue<>();
        millis.put(name, times);
        Runnable timed = () -> {
            long began = System.nanoTime();
            String reply = call.get();
            times.add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
            if (!reply.contains(expected)) {
                failures.add(name + ": " + reply);
            }
        };
        threads.scheduleWithFixedDelay(timed, 0, 100, TimeUnit.MILLISECONDS);
    }
}

package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.traffic.Call;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The time from launch to a checked first answer, and the memory just after it. */
record Start(double millis, double residentMiB) {
    record Launch(Supplier<Running> server, Call firstCall) {
        Start once() {
            long start = System.nanoTime();
            try (Running running = server.get()) {
                firstCall.make(running.connect(1).get(0));
                return new Start(
                        (System.nanoTime() - start) / 1e6, running.usage().residentMiB());
            }
        }
    }

    /** The median of each, launched in turns. One more round goes first and is not counted: it fills the file cache. */
    static List<Start> inTurns(List<Launch> launches, int count) {
        launches.forEach(Launch::once);
        List<List<Start>> rounds = Stream.generate(
                        () -> launches.stream().map(Launch::once).toList())
                .limit(count)
                .toList();
        return IntStream.range(0, launches.size())
                .mapToObj(n -> new Start(
                        median(rounds, round -> round.get(n).millis),
                        median(rounds, round -> round.get(n).residentMiB)))
                .toList();
    }

    private static double median(List<List<Start>> rounds, ToDoubleFunction<List<Start>> figure) {
        return rounds.stream().mapToDouble(figure).sorted().toArray()[rounds.size() / 2];
    }
}

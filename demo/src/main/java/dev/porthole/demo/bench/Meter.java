package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.bench.traffic.Connection;
import dev.porthole.demo.bench.traffic.Traffic;
import dev.porthole.demo.bench.traffic.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** Times calls to one running server over one set of connections. */
record Meter(Running server, List<Connection> connections, ProcessHandle mongod, Duration window) {
    private static final int WARM_UP_ROUNDS = 4;
    private static final int SETTLING_WINDOWS = 3;
    private static final int TURNS = 3;

    /** Two figures that were measured in turns. */
    record Pair(double first, double second) {}

    /** Takes the loads in turns, so that code compiled for one is not thrown away when the next begins. */
    void warmUp(List<List<Call>> loads, Duration length) {
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            loads.forEach(
                    calls -> Traffic.run(connections, calls, length.dividedBy((long) WARM_UP_ROUNDS * loads.size())));
        }
    }

    /** A window in which the JIT was still busy counts as more warm-up, a few times at most. */
    Measurement settled(List<Call> calls) {
        Traffic.run(connections, calls, window.dividedBy(4));
        Measurement measurement = measure(calls, window);
        for (int tries = 1; tries < SETTLING_WINDOWS && !measurement.isSettled(); tries++) {
            measurement = measure(calls, window);
        }
        return measurement;
    }

    Measurement measure(List<Call> calls, Duration length) {
        Duration mongoBefore = mongoCpu();
        Usage before = server.usage();
        Traffic traffic = Traffic.run(connections, calls, length);
        Usage after = server.usage();
        return new Measurement(
                traffic,
                after.cpu().minus(before.cpu()),
                after.compiling().minus(before.compiling()),
                mongoCpu().minus(mongoBefore),
                after.peakMiB());
    }

    /** The medians of two things measured in turns, so that a drift of the machine falls on both. */
    static Pair inTurns(
            Supplier<Measurement> first, Supplier<Measurement> second, ToDoubleFunction<Measurement> figure) {
        List<Double> firsts = new ArrayList<>();
        List<Double> seconds = new ArrayList<>();
        for (int turn = 0; turn < TURNS; turn++) {
            firsts.add(figure.applyAsDouble(first.get()));
            seconds.add(figure.applyAsDouble(second.get()));
        }
        return new Pair(median(firsts), median(seconds));
    }

    static double median(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }

    private Duration mongoCpu() {
        return mongod.info().totalCpuDuration().orElseThrow(() -> new IllegalStateException("mongod has ended"));
    }
}

package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.bench.traffic.Connection;
import dev.porthole.demo.bench.traffic.Traffic;
import dev.porthole.demo.bench.traffic.Usage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Times calls to one running server over one set of connections. */
record Meter(Running server, List<Connection> connections, ProcessHandle mongod, Duration window)
        implements AutoCloseable {
    private static final int WARM_UP_ROUNDS = 4;
    private static final int CALM_ROUNDS = 3;
    private static final int MOST_SETTLING_ROUNDS = 32;
    private static final Duration LONGEST_TURN = Duration.ofMillis(500);

    /** Some calls for a meter's server. */
    record Entrant(Meter meter, List<Call> calls) {}

    /** Takes the loads in turns, so that code compiled for one is not thrown away when the next begins. */
    void warmUp(List<List<Call>> loads, Duration length) {
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            loads.forEach(
                    calls -> Traffic.run(connections, calls, length.dividedBy((long) WARM_UP_ROUNDS * loads.size())));
        }
    }

    /** Calls each in turn, equally long, until no JIT has been busy for a few rounds, or for long enough to give up. */
    static void settle(List<Entrant> entrants, Duration window) {
        int calm = 0;
        for (int round = 0; calm < CALM_ROUNDS && round < MOST_SETTLING_ROUNDS; round++) {
            calm++;
            for (Entrant entrant : entrants) {
                calm = entrant.meter
                                .measure(entrant.calls, window.dividedBy(turnsIn(window)))
                                .isSettled()
                        ? calm
                        : 0;
            }
        }
    }

    Measurement settled(List<Call> calls) {
        settle(List.of(new Entrant(this, calls)), window);
        return measure(calls, window);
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

    /** Measures each entrant for {@code length}, in short turns, so that a drift of the machine falls on all alike. */
    static List<Measurement> inTurns(List<Entrant> entrants, Duration length) {
        long turns = turnsIn(length);
        Duration turn = length.dividedBy(turns);
        // The first calls after other work cost more.
        entrants.forEach(entrant -> entrant.meter.measure(entrant.calls, turn.dividedBy(5)));
        Map<Integer, Measurement> totals = new TreeMap<>();
        for (long round = 0; round < turns; round++) {
            for (int n = 0; n < entrants.size(); n++) {
                Entrant entrant = entrants.get(n);
                totals.merge(n, entrant.meter.measure(entrant.calls, turn), Measurement::plus);
            }
        }
        return List.copyOf(totals.values());
    }

    private static long turnsIn(Duration length) {
        return Math.max(2, length.plus(LONGEST_TURN).minusNanos(1).dividedBy(LONGEST_TURN));
    }

    /** Closes the connections. The server runs on. */
    @Override
    public void close() {
        connections.forEach(Connection::close);
    }

    private Duration mongoCpu() {
        return mongod.info().totalCpuDuration().orElseThrow(() -> new IllegalStateException("mongod has ended"));
    }
}

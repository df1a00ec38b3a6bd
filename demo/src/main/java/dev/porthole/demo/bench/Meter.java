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
    private static final int MOST_SETTLING_SPELLS = 24;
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

    /** Calls until the JIT has been all but idle for two spells in a row, or long enough to give up on that. */
    void settle(List<Call> calls) {
        int calm = 0;
        for (int spell = 0; calm < 2 && spell < MOST_SETTLING_SPELLS; spell++) {
            calm = measure(calls, window.dividedBy(3)).isSettled() ? calm + 1 : 0;
        }
    }

    Measurement settled(List<Call> calls) {
        settle(calls);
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
        long turns = Math.max(2, length.plus(LONGEST_TURN).minusNanos(1).dividedBy(LONGEST_TURN));
        Duration turn = length.dividedBy(turns);
        // A connection's first calls can cost more.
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

    /** Closes the connections. The server runs on. */
    @Override
    public void close() {
        connections.forEach(Connection::close);
    }

    private Duration mongoCpu() {
        return mongod.info().totalCpuDuration().orElseThrow(() -> new IllegalStateException("mongod has ended"));
    }
}

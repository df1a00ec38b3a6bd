package dev.porthole.demo.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.contenders.Setup;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.loads.Loads;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.bench.traffic.Connection;
import dev.porthole.demo.bench.traffic.Rpc;
import dev.porthole.demo.process.Waiting;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.bson.Document;

/** What identity costs, and whether one caller can slow another. One process takes both kinds of token. */
record CallerSection(Rig rig) {
    private static final int SLOW_QUERIES = 500;
    private static final int QUICK_CONNECTIONS = 4;
    private static final double QUICK_P99_MILLIS = 100;

    void run() {
        List<Load> loads = rig.ready(List.of(Load.ONE, Load.PAGE));
        try (Running server = rig.porthole.start(Setup.JWT, loads)) {
            Meter jwt = rig.meter(server);
            Meter token = rig.meter(server, server.connect(rig.options.connections(), rig.porthole.staticToken()));
            List<List<Call>> calls =
                    loads.stream().map(load -> rig.calls(rig.porthole, load)).toList();
            for (int round = 0; round < 2; round++) {
                token.warmUp(calls, rig.options.warmUp().dividedBy(2));
                jwt.warmUp(calls, rig.options.warmUp().dividedBy(2));
            }
            if (rig.options.sections().contains("jwt")) {
                compareTokens(loads, calls, jwt, token);
            }
            if (rig.options.sections().contains("fairness")) {
                besideSlowQueries(server, calls.get(0));
            }
        }
    }

    private void compareTokens(List<Load> loads, List<List<Call>> calls, Meter jwt, Meter token) {
        Table table = new Table(
                "JWT beside the static token", "Load", "CPU a call with JWT, µs", "With the static token, µs");

        for (int n = 0; n < loads.size(); n++) {
            List<Call> itsCalls = calls.get(n);
            List<Measurement> both = Meter.inTurns(
                    List.of(new Meter.Entrant(jwt, itsCalls), new Meter.Entrant(token, itsCalls)),
                    rig.options.window());
            double withJwt = both.get(0).cpuMicros();
            double withToken = both.get(1).cpuMicros();
            table.row(loads.get(n).name(), withJwt, withToken);
            rig.report.atMost(
                    "CPU a call with JWT: within 15% of the static token's",
                    loads.get(n).name(), withJwt, withToken * 1.15, " µs");
        }
        rig.report.print(table);
    }

    private void besideSlowQueries(Running server, List<Call> quickCalls) {
        Meter quick = rig.meter(server, server.connect(QUICK_CONNECTIONS, rig.issuer.token("quick")));
        Measurement alone = quick.measure(quickCalls, rig.options.window());
        List<Connection> slowConnections = server.connect(SLOW_QUERIES, rig.issuer.token("slow"));
        SlowCaller slow = new SlowCaller();
        slowConnections.forEach(slow::ask);
        Waiting.until("MongoDB runs a slow query", () -> slowQueriesInMongo() > 0);

        Measurement beside = quick.measure(quickCalls, rig.options.window().multipliedBy(3));

        Table table = new Table(
                "Quick calls beside " + SLOW_QUERIES + " slow queries",
                "Other caller",
                "Its calls waiting",
                "Of those in MongoDB",
                "Quick calls a second",
                "p99, ms");
        table.row("idle", 0, 0, alone.callsPerSecond(), alone.p99Millis());
        table.row("slow", slow.waiting.get(), slowQueriesInMongo(), beside.callsPerSecond(), beside.p99Millis());
        rig.report.print(table);
        rig.report.atMost(
                "p99 of quick calls beside slow ones",
                SLOW_QUERIES + " slow queries",
                beside.p99Millis(),
                QUICK_P99_MILLIS,
                " ms");
    }

    private int slowQueriesInMongo() {
        return rig.admin
                .runCommand(new Document("currentOp", 1).append("command.aggregate", "orders"))
                .getList("inprog", Document.class)
                .size();
    }

    /** Asks again a second after each timeout or refusal, until its connection is closed. */
    private static final class SlowCaller {
        private static final String REQUEST =
                Rpc.toolCall("aggregate", Loads.slowQuestion().arguments());

        final AtomicInteger waiting = new AtomicInteger();

        void ask(Connection connection) {
            waiting.incrementAndGet();
            connection
                    .send(REQUEST)
                    .whenComplete((reply, failure) -> waiting.decrementAndGet())
                    .thenRunAsync(() -> ask(connection), CompletableFuture.delayedExecutor(1, SECONDS));
        }
    }
}

package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.PlainDriver;
import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.contenders.Setup;
import dev.porthole.demo.bench.loads.Input;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.traffic.Call;
import dev.porthole.demo.bench.traffic.Connection;
import dev.porthole.demo.mongo.Profiler;
import java.util.List;
import org.bson.BsonDocument;

/**
 * MongoDB's own work for Porthole's commands and for the hand-written ones. Porthole's are taken from the profiler, and
 * both kinds are then sent by the same driver, so that nothing but the command differs.
 */
record RewriteSection(Rig rig) {
    private static final int INPUTS = 32;

    void run() {
        List<Load> loads = rig.ready(rig.options.loadsFor(Setup.HTTP)).stream()
                .filter(Load::isQuery)
                .toList();
        Table table = new Table(
                "MongoDB's own work",
                "Load",
                "CPU, rewritten, µs",
                "CPU, by hand, µs",
                "Keys and documents, rewritten",
                "Keys and documents, by hand");
        try (Running porthole = rig.porthole.start(Setup.STDIO, loads);
                Running driver = rig.driver.start(Setup.HTTP, loads)) {
            Connection toPorthole = porthole.connect(1).get(0);
            Meter meter = rig.meter(driver);
            for (Load load : loads) {
                rig.report.attempt("MongoDB's work, " + load.name(), () -> compare(load, toPorthole, meter, table));
            }
        }
        rig.report.print(table);
    }

    private void compare(Load load, Connection toPorthole, Meter meter, Table table) {
        List<Input> inputs = rig.inputs.of(load).subList(0, INPUTS);
        List<Call> byHand = rig.driver.calls(inputs);
        List<Profiler.Query> rewrittenQueries = profile(rig.porthole.calls(inputs), toPorthole);
        List<Profiler.Query> handQueries = profile(byHand, meter.connections().get(0));
        List<Call> rewritten = rewrittenQueries.stream().map(this::replay).toList();

        List<Measurement> both = Meter.inTurns(
                List.of(new Meter.Entrant(meter, rewritten), new Meter.Entrant(meter, byHand)), rig.options.window());
        double ours = both.get(0).mongoMicros() * rewritten.size() / INPUTS;
        double theirs = both.get(1).mongoMicros();
        table.row(load.name(), ours, theirs, examined(rewrittenQueries), examined(handQueries));
        rig.report.atMost(
                "MongoDB's CPU: within 15% of the hand-written query", load.name(), ours, theirs * 1.15, " µs");
    }

    private List<Profiler.Query> profile(List<Call> calls, Connection connection) {
        // A first pass lets Porthole learn the indexes, and MongoDB cache its plans.
        calls.forEach(call -> call.make(connection));
        try (Profiler profiler = new Profiler(rig.database, Rig.READER)) {
            calls.forEach(call -> call.make(connection));
            List<Profiler.Query> queries = profiler.newQueries();
            if (queries.stream().filter(query -> !query.isQuestion()).count() < calls.size()) {
                throw new IllegalStateException(
                        calls.size() + " calls became " + queries.size() + " commands, which cannot be replayed");
            }
            return queries;
        }
    }

    /** Porthole's answer to this command has been checked, so each replay must give MongoDB's same rows again. */
    private Call replay(Profiler.Query query) {
        BsonDocument command = query.command();
        BsonDocument first = rig.database.runCommand(command, BsonDocument.class);
        return PlainDriver.call(command, reply -> {
            if (!query.isQuestion() && !Input.rowsOf(reply).equals(Input.rowsOf(first))) {
                throw new IllegalStateException("other rows than before for " + command);
            }
        });
    }

    private static double examined(List<Profiler.Query> queries) {
        return queries.stream().mapToDouble(Profiler.Query::examined).sum() / INPUTS;
    }
}

package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.Contender;
import dev.porthole.demo.bench.contenders.PlainDriver;
import dev.porthole.demo.bench.contenders.PortholeServer;
import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.contenders.Setup;
import dev.porthole.demo.bench.loads.Load;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Every load on every server, in one setup. The servers all run, and take turns to be called. */
final class LoadSection {
    private static final double MEMORY_MIB = 128;

    private record Cell(String load, String server) {}

    private final Rig rig;
    private final Setup setup;
    private final List<Load> loads;
    private final Map<Contender, Running> servers = new LinkedHashMap<>();
    private final Map<Cell, Measurement> measured = new HashMap<>();

    private LoadSection(Rig rig, Setup setup) {
        this.rig = rig;
        this.setup = setup;
        this.loads = rig.ready(rig.options.loadsFor(setup));
    }

    static void run(Rig rig) {
        rig.options.setups().forEach(setup -> new LoadSection(rig, setup).run());
    }

    private void run() {
        System.err.println("Measuring " + setup.title());
        try {
            rig.contenders.forEach(contender -> attempt(contender.name(), () -> start(contender)));
            loads.forEach(load -> attempt(load.name(), () -> measure(load)));
        } finally {
            servers.values().forEach(Running::close);
        }
        rig.report.print(table());
        loads.forEach(load -> judge(load.name()));
    }

    /** A peer that lacks the setup serves plain HTTP, which is in its favour. */
    private void start(Contender contender) {
        List<Load> possible = loads.stream().filter(contender::can).toList();
        if (possible.isEmpty() || !(contender.offers(setup) || isPeer(contender))) {
            return;
        }
        Running server = contender.start(contender.offers(setup) ? setup : Setup.HTTP, possible);
        servers.put(contender, server);
        try (Meter meter = rig.meter(server)) {
            // The first two alone, so that the memory of one-document and page calls owes nothing to other loads.
            meter.warmUp(
                    possible.stream()
                            .limit(2)
                            .map(load -> rig.calls(contender, load))
                            .toList(),
                    rig.options.warmUp());
        }
    }

    private void measure(Load load) {
        List<Contender> ready = new ArrayList<>();
        // A server that answers wrongly is left out, and the others are still measured.
        servers.forEach((contender, server) -> {
            if (contender.can(load)) {
                attempt(contender.name() + ", " + load.name(), () -> {
                    try (Meter meter = rig.meter(server, server.connect(1))) {
                        rig.calls(contender, load)
                                .forEach(call -> call.make(meter.connections().get(0)));
                    }
                    ready.add(contender);
                });
            }
        });
        // New connections, since Node closes those that have idled for five seconds.
        List<Meter.Entrant> entrants = ready.stream()
                .map(contender -> new Meter.Entrant(
                        rig.meter(Objects.requireNonNull(servers.get(contender))), rig.calls(contender, load)))
                .toList();
        try {
            Meter.settle(entrants, rig.options.window());
            List<Measurement> figures = Meter.inTurns(entrants, rig.options.window());
            for (int n = 0; n < ready.size(); n++) {
                measured.put(new Cell(load.name(), ready.get(n).name()), figures.get(n));
            }
        } finally {
            entrants.forEach(entrant -> entrant.meter().close());
        }
    }

    private void attempt(String what, Runnable part) {
        rig.report.attempt(setup.title() + ", " + what, part);
    }

    private static boolean isPeer(Contender contender) {
        return !(contender instanceof PortholeServer || contender instanceof PlainDriver);
    }

    private Table table() {
        Table table = new Table(
                "Loads: " + setup.title(),
                "Load",
                "Server",
                "CPU a call, µs",
                "Calls a second",
                "p99, ms",
                "Peak RSS, MiB",
                "MongoDB's CPU a call, µs");
        for (Load load : loads) {
            for (String server : rig.options.servers()) {
                Measurement cell = measured.get(new Cell(load.name(), server));
                if (cell != null) {
                    String jit = cell.isSettled() ? "" : " (" + Math.round(100 * cell.compilingShare()) + "% JIT)";
                    table.row(
                            load.name(),
                            server,
                            Table.number(cell.cpuMicros()) + jit,
                            cell.callsPerSecond(),
                            cell.p99Millis(),
                            server.equals(PlainDriver.NAME) ? "" : Table.number(cell.peakMiB()),
                            load.isQuery() ? Table.number(cell.mongoMicros()) : "");
                }
            }
        }
        return table;
    }

    private void judge(String load) {
        Measurement ours = measured.get(new Cell(load, PortholeServer.NAME));
        if (ours == null) {
            return;
        }
        Report report = rig.report;
        String subject = load + ", " + setup.title();
        boolean isPage = load.equals(Load.PAGE);
        List<Measurement> peers = peers(load);
        peers.stream()
                .mapToDouble(Measurement::cpuMicros)
                .min()
                .ifPresent(best -> report.atMost(
                        "CPU a call: " + (isPage ? "a sixth" : "a quarter") + " of the best peer's",
                        subject,
                        ours.cpuMicros(),
                        best / (isPage ? 6 : 4),
                        " µs"));
        peers.stream()
                .mapToDouble(Measurement::p99Millis)
                .min()
                .ifPresent(
                        best -> report.atMost("p99: half the best peer's", subject, ours.p99Millis(), best / 2, " ms"));
        if (isPage) {
            peers.stream()
                    .mapToDouble(Measurement::callsPerSecond)
                    .max()
                    .ifPresent(best -> report.atLeast(
                            "Calls a second: three times the best peer's",
                            subject,
                            ours.callsPerSecond(),
                            best * 3,
                            ""));
        }
        if (isPage || load.equals(Load.ONE)) {
            report.atMost("Memory at full load", subject, ours.peakMiB(), MEMORY_MIB, " MiB");
        }
    }

    private List<Measurement> peers(String load) {
        return rig.contenders.stream()
                .filter(LoadSection::isPeer)
                .map(peer -> measured.get(new Cell(load, peer.name())))
                .filter(Objects::nonNull)
                .toList();
    }
}

package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.Contender;
import dev.porthole.demo.bench.contenders.PlainDriver;
import dev.porthole.demo.bench.contenders.PortholeServer;
import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.contenders.Setup;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.traffic.Call;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Every load on every server, in every setup. */
final class LoadSection {
    private static final double MEMORY_MIB = 128;

    private record Cell(Setup setup, String load, String server) {}

    private final Rig rig;
    private final Map<Cell, Measurement> measured = new HashMap<>();

    LoadSection(Rig rig) {
        this.rig = rig;
    }

    void run() {
        for (Setup setup : rig.options.setups()) {
            List<Load> loads = rig.ready(rig.options.loadsFor(setup));
            for (Contender contender : rig.contenders) {
                List<Load> possible = loads.stream().filter(contender::can).toList();
                if (contender.offers(setup) && !possible.isEmpty()) {
                    rig.report.attempt(
                            contender.name() + ", " + setup.title(), () -> measure(contender, setup, possible));
                }
            }
            rig.report.print(table(setup, loads));
            loads.forEach(load -> judge(setup, load.name()));
        }
    }

    private void measure(Contender contender, Setup setup, List<Load> loads) {
        System.err.println("Measuring " + contender.name() + ", " + setup.title());
        try (Running server = contender.start(setup, loads)) {
            Meter meter = rig.meter(server);
            Map<String, List<Call>> calls = new LinkedHashMap<>();
            for (Load load : loads) {
                calls.put(load.name(), rig.calls(contender, load));
            }
            // The first two alone, so that the memory of one-document and page calls owes nothing to other loads.
            Duration warmUp = rig.options.warmUp().dividedBy(contender instanceof PortholeServer ? 1 : 2);
            meter.warmUp(calls.values().stream().limit(2).toList(), warmUp);
            calls.forEach((load, itsCalls) -> rig.report.attempt(
                    contender.name() + ", " + setup.title() + ", " + load,
                    () -> measured.put(new Cell(setup, load, contender.name()), meter.settled(itsCalls))));
        }
    }

    private Table table(Setup setup, List<Load> loads) {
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
                Measurement cell = measured.get(new Cell(setup, load.name(), server));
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

    private void judge(Setup setup, String load) {
        Measurement ours = measured.get(new Cell(setup, load, PortholeServer.NAME));
        if (ours == null) {
            return;
        }
        Report report = rig.report;
        String subject = load + ", " + setup.title();
        boolean isPage = load.equals(Load.PAGE);
        List<Measurement> peers = peers(setup, load);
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

    /** A peer that lacks the setup stands with its figure on plain HTTP, which is in its favour. */
    private List<Measurement> peers(Setup setup, String load) {
        return rig.contenders.stream()
                .filter(contender -> !(contender instanceof PortholeServer || contender instanceof PlainDriver))
                .map(peer -> measured.get(new Cell(peer.offers(setup) ? setup : Setup.HTTP, load, peer.name())))
                .filter(Objects::nonNull)
                .toList();
    }
}

package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.contenders.Setup;
import dev.porthole.demo.bench.loads.Load;
import dev.porthole.demo.bench.traffic.Call;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Ten times the filter, pipeline, page or policy. */
record ScalingSection(Rig rig) {
    private static final int FACTOR = 10;
    private static final int POLICY_SIZE = 40;

    private record Step(Load small, Load large) {
        static Step of(IntFunction<Load> load, int size) {
            return new Step(load.apply(size), load.apply(size * FACTOR));
        }
    }

    void run() {
        Table table = new Table("Ten times the input", "From", "To", "Measure", "Before", "After");
        List<Step> usual = List.of(
                Step.of(rig.loads::filterOf, 20), Step.of(rig.loads::pipelineOf, 15), Step.of(rig.loads::pageOf, 20));
        rig.report.attempt("scaling of calls", () -> calls(usual, table));
        // Up to about half the size that a request may have.
        rig.report.attempt("scaling of large calls", () -> calls(List.of(Step.of(rig.loads::filterOf, 2000)), table));
        rig.report.attempt("scaling of the policy", () -> policy(table));
        rig.report.print(table);
    }

    private void calls(List<Step> steps, Table table) {

        List<List<Call>> small = steps.stream()
                .map(step -> rig.calls(rig.porthole, step.small()))
                .toList();
        List<List<Call>> large = steps.stream()
                .map(step -> rig.calls(rig.porthole, step.large()))
                .toList();
        try (Running server = rig.porthole.start(Setup.HTTP, List.of())) {
            Meter meter = rig.meter(server);
            meter.warmUp(small, rig.options.warmUp());
            // A peak never falls, so every small input goes before any large one.
            List<Measurement> before = small.stream().map(meter::settled).toList();
            for (int n = 0; n < steps.size(); n++) {
                Measurement from = before.get(n);
                Measurement to = meter.settled(large.get(n));
                Rows rows = new Rows(
                        table,
                        rig.report,
                        steps.get(n).small().name(),
                        steps.get(n).large().name());
                rows.add("CPU a call, µs", from.cpuMicros(), to.cpuMicros());
                rows.add("time a call with MongoDB's, µs", 1e6 / from.callsPerSecond(), 1e6 / to.callsPerSecond());
                rows.add("peak RSS, MiB", from.peakMiB(), to.peakMiB());
            }
        }
    }

    private void policy(Table table) {
        Start.Launch small = launch(POLICY_SIZE);
        Start.Launch large = launch(POLICY_SIZE * FACTOR);
        Map<String, Start> starts = Start.inTurns(List.of(small, large), rig);
        Start from = starts.get(small.name());
        Start to = starts.get(large.name());
        if (from == null || to == null) {
            return;
        }
        Rows rows = new Rows(table, rig.report, small.name(), large.name());
        rows.add("launch to first answer, ms", from.millis(), to.millis());
        rows.add("RSS after it, MiB", from.residentMiB(), to.residentMiB());
    }

    private Start.Launch launch(int policySize) {
        Call first = rig.calls(rig.porthole, rig.loads.named(Load.ONE)).get(0);
        return new Start.Launch(
                "policy of " + policySize, () -> rig.porthole.start(Setup.STDIO, List.of(), policySize), first);
    }

    private record Rows(Table table, Report report, String from, String to) {
        void add(String measure, double before, double after) {
            table.row(from, to, measure, before, after);
            report.atMost(
                    "Ten times the input: at most ten times the cost",
                    to + ": " + measure.replaceAll(",.*", ""),
                    after / before,
                    FACTOR,
                    "×");
        }
    }
}

package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.traffic.Call;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The time from launch to a checked first answer, and the memory just after it. */
record Start(double millis, double residentMiB) {
    record Launch(String name, Supplier<Running> server, Call firstCall) {
        Start once() {
            long start = System.nanoTime();
            try (Running running = server.get()) {
                firstCall.make(running.connect(1).get(0));
                return new Start(
                        (System.nanoTime() - start) / 1e6, running.usage().residentMiB());
            }
        }
    }

    /**
     * The median of each by its name, launched in turns. One that fails is reported and left out. One more round goes
     * first and is not counted: it fills the file cache.
     */
    static Map<String, Start> inTurns(List<Launch> launches, Rig rig) {
        Map<Launch, List<Start>> starts = new LinkedHashMap<>();
        launches.forEach(launch -> starts.put(launch, new ArrayList<>()));
        for (int round = 0; round <= rig.options.launches(); round++) {
            starts.entrySet()
                    .removeIf(each -> !rig.report.attempt(
                            "Start, " + each.getKey().name,
                            () -> each.getValue().add(each.getKey().once())));
        }
        Map<String, Start> medians = new LinkedHashMap<>();
        starts.forEach((launch, all) ->
                medians.put(launch.name, new Start(median(all, Start::millis), median(all, Start::residentMiB))));
        return medians;
    }

    private static double median(List<Start> all, ToDoubleFunction<Start> figure) {
        return all.stream().skip(1).mapToDouble(figure).sorted().toArray()[(all.size() - 1) / 2];
    }
}

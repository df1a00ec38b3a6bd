package dev.porthole.demo.bench;

import dev.porthole.demo.bench.contenders.Running;
import dev.porthole.demo.bench.traffic.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The median time from launch to a checked first answer, and the memory just after it. */
record Start(double millis, double residentMiB) {
    /** One more launch goes first and is not counted: it fills the file cache. */
    static Start measure(Supplier<Running> launch, Call firstCall, int launches) {
        List<Double> times = new ArrayList<>();
        List<Double> sizes = new ArrayList<>();
        for (int n = 0; n <= launches; n++) {
            long start = System.nanoTime();
            try (Running server = launch.get()) {
                firstCall.make(server.connect(1).get(0));
                if (n > 0) {
                    times.add((System.nanoTime() - start) / 1e6);
                    sizes.add(server.usage().residentMiB());
                }
            }
        }
        return new Start(Meter.median(times), Meter.median(sizes));
    }
}

package dev.porthole.demo.bench;

import dev.porthole.demo.bench.traffic.Traffic;
import java.time.Duration;

/** What some calls cost the server and MongoDB. {@code compiling} is the JIT's part of the server's CPU. */
record Measurement(Traffic traffic, Duration cpu, Duration compiling, Duration mongoCpu, double peakMiB) {
    private static final double SETTLED = 0.05;

    Measurement plus(Measurement later) {
        return new Measurement(
                traffic.plus(later.traffic),
                cpu.plus(later.cpu),
                compiling.plus(later.compiling),
                mongoCpu.plus(later.mongoCpu),
                later.peakMiB);
    }

    double cpuMicros() {
        return microsPerCall(cpu);
    }

    double mongoMicros() {
        return microsPerCall(mongoCpu);
    }

    double callsPerSecond() {
        return traffic.calls() * 1e9 / traffic.elapsed().toNanos();
    }

    double p99Millis() {
        return traffic.p99().toNanos() / 1e6;
    }

    double compilingShare() {
        return cpu.isZero() ? 0 : (double) compiling.toNanos() / cpu.toNanos();
    }

    boolean isSettled() {
        return compilingShare() <= SETTLED;
    }

    private double microsPerCall(Duration total) {
        return total.toNanos() / 1e3 / traffic.calls();
    }
}

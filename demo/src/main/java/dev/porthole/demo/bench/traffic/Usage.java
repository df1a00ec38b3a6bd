package dev.porthole.demo.bench.traffic;

import dev.porthole.demo.process.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** What some processes have used since they started, as Linux counts it. {@code compiling} is the JIT's part of the CPU. */
public record Usage(Duration cpu, Duration compiling, double residentMiB, double peakMiB) {
    private static final Duration TICK = Duration.ofMillis(10);

    public static boolean isAvailable() {
        return Files.exists(Path.of("/proc/self/status"));
    }

    public static Usage of(List<ProcessHandle> processes) {
        Duration cpu = Duration.ZERO;
        Duration compiling = Duration.ZERO;
        double resident = 0;
        double peak = 0;
        for (ProcessHandle process : processes) {
            Path folder = Path.of("/proc", Long.toString(process.pid()));
            cpu = cpu.plus(process.info()
                    .totalCpuDuration()
                    .orElseThrow(() -> new IllegalStateException("the server has ended")));
            compiling = compiling.plus(compiling(folder));
            String status = Folders.read(folder.resolve("status"));
            resident += mebibytes(status, "VmRSS:");
            peak += mebibytes(status, "VmHWM:");
        }
        return new Usage(cpu, compiling, resident, peak);
    }

    private static double mebibytes(String status, String name) {
        return status.lines()
                .filter(line -> line.startsWith(name))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                .sum();
    }

    private static Duration compiling(Path process) {
        try (Stream<Path> threads = Files.list(process.resolve("task"))) {
            return TICK.multipliedBy(threads.mapToLong(Usage::compilerTicks).sum());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long compilerTicks(Path thread) {
        String stat;
        try {
            stat = Files.readString(thread.resolve("stat"));
        } catch (IOException threadEnded) {
            return 0;
        }
        if (!stat.contains(" CompilerThre")) {
            return 0;
        }
        // User and system time, counted from the field after the thread's name.
        List<String> fields = List.of(stat.substring(stat.lastIndexOf(')') + 2).split(" "));
        return Long.parseLong(fields.get(11)) + Long.parseLong(fields.get(12));
    }
}

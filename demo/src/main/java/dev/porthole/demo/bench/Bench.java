package dev.porthole.demo.bench;

import dev.porthole.demo.bench.traffic.Usage;
import dev.porthole.demo.process.Folders;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.bson.Document;

/** {@code demo/run bench}: Markdown on stdout, progress on stderr. */
public final class Bench {
    private Bench() {}

    /** Returns whether every part ran, with every reply right. */
    public static boolean run(List<String> arguments, PrintStream out) {
        if (arguments.contains("--help") || arguments.contains("-h")) {
            out.print(Options.USAGE);
            return true;
        }
        Options options = Options.parse(arguments);
        if (!Usage.isAvailable()) {
            throw new IllegalStateException("The benchmark reads CPU time and memory from /proc, so it needs Linux.");
        }
        long start = System.nanoTime();
        Report report = new Report(out);
        try (Rig rig = new Rig(options, report)) {
            out.println(("`demo/run bench " + String.join(" ", arguments)).strip() + "`, on " + machine(rig));
            section(rig, List.of("start"), new StartSection(rig)::run);
            section(rig, List.of("loads"), () -> LoadSection.run(rig));
            if (rig.contenders.contains(rig.porthole)) {
                section(rig, List.of("mongodb"), new RewriteSection(rig)::run);
                section(rig, List.of("scaling"), new ScalingSection(rig)::run);
                section(rig, List.of("pages"), new PagesSection(report, options.rows())::run);
                // Last, because its slow queries may outlive it.
                section(rig, List.of("jwt", "fairness"), new CallerSection(rig)::run);
            }
        }
        System.err.println("The benchmark took " + Table.number((System.nanoTime() - start) / 1e9) + " s.");
        return report.finish();
    }

    private static void section(Rig rig, List<String> names, Runnable section) {
        if (names.stream().anyMatch(rig.options.sections()::contains)) {
            String title = String.join(", ", names);
            System.err.println("Section: " + title);
            rig.report.attempt(title, section);
        }
    }

    private static String machine(Rig rig) {
        String processor = Folders.read(Path.of("/proc/cpuinfo"))
                .lines()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
        return Runtime.getRuntime().availableProcessors() + " cores of " + processor + ", with Java "
                + System.getProperty("java.version") + " and MongoDB "
                + rig.admin.runCommand(new Document("buildInfo", 1)).getString("version") + ".";
    }
}

package dev.porthole.cli;

import dev.porthole.cli.authoring.Database;
import java.util.function.Function;
import picocli.CommandLine.Option;

/** A command that reads a sample of each collection. */
abstract class SamplingCommand extends OperatorCommand {
    private static final int MAX_SAMPLE = 10_000;

    private int sample = 500;

    @Option(
            names = {"-q", "--quiet"},
            order = 51,
            description = "Show no progress.")
    boolean quiet;

    @Option(
            names = "--sample",
            order = 50,
            paramLabel = "N",
            description = "Documents to sample from each collection (default: 500).")
    void setSample(int size) {
        if (size < 1 || size > MAX_SAMPLE) {
            throw misuse("--sample must be from 1 to " + MAX_SAMPLE + ".");
        }
        sample = size;
    }

    <T> T sampling(Settings settings, Function<Database, T> work) {
        return connected(settings, (proxy, loop) -> work.apply(new Database(proxy.inspector(), sample)));
    }

    void progress(String step) {
        if (!quiet) {
            err.println(step);
        }
    }

    static String counted(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}

package dev.porthole.promise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.porthole.wire.ReplyFuzzTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Runs each fuzz target on its seeds and then, under the {@code fuzz} profile, hands it to Jazzer. */
class FuzzTest {
    private static final int SECONDS = Integer.getInteger("porthole.fuzzSeconds", 0);

    @Test
    void anyArgumentsEndInARefusalOrAGuardedCommand() throws Exception {
        fuzz(ArgumentsFuzzTarget.class, ArgumentsFuzzTarget::fuzzerTestOneInput, ArgumentsFuzzTarget.seeds());
    }

    @Test
    void whatTheGuardAcceptsPassesTheGate() throws Exception {
        fuzz(GuardFuzzTarget.class, GuardFuzzTarget::fuzzerTestOneInput, GuardFuzzTarget.seeds());
    }

    @Test
    void anyReplyEndsInAPageOrAProtocolFailure() throws Exception {
        fuzz(ReplyFuzzTarget.class, ReplyFuzzTarget::fuzzerTestOneInput, ReplyFuzzTarget.seeds());
    }

    private static void fuzz(Class<?> type, Consumer<byte[]> target, List<byte[]> seeds)
            throws IOException, InterruptedException {
        for (byte[] seed : seeds) {
            assertThatCode(() -> target.accept(seed))
                    .as(HexFormat.of().formatHex(seed))
                    .doesNotThrowAnyException();
        }
        if (SECONDS == 0) {
            return;
        }
        Path folder = Path.of("target", "fuzz", type.getSimpleName());
        Path corpus = Files.createDirectories(folder.resolve("corpus"));
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(corpus.resolve("seed-" + i), seeds.get(i));
        }
        Path log = folder.resolve("jazzer.log");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + type.getName(),
                        "--instrumentation_includes=dev.porthole.**",
                        "--custom_hook_includes=dev.porthole.**",
                        "--instrumentation_excludes=dev.porthole.promise.**",
                        // This hook of Jazzer 0.30 throws inside the queues of Netty's allocator.
                        "--disabled_hooks=com.code_intelligence.jazzer.sanitizers.UnsafeSanitizer",
                        "-max_total_time=" + SECONDS,
                        "-timeout=120",
                        "corpus")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        assertThat(jazzer.waitFor())
                .as("Jazzer's exit status; see %s", log.toAbsolutePath())
                .isZero();
    }
}

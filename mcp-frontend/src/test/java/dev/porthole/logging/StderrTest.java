package dev.porthole.logging;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class StderrTest {
    @Test
    void loggingGoesOnWhileStderrIsStuck() {
        // A write to a full pipe holds this lock.
        synchronized (System.err) {
            assertThat(CompletableFuture.runAsync(() -> {
                        for (int line = 0; line < 1000; line++) {
                            Stderr.write(new byte[0]);
                        }
                    }))
                    .succeedsWithin(Duration.ofMinutes(1));
        }
    }
}

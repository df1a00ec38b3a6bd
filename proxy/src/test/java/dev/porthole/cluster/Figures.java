package dev.porthole.cluster;

import java.time.Duration;

/** Prints what the fault tests measure, under {@code -Dporthole.figures}. The tests assert only loose bounds. */
final class Figures {
    private Figures() {}

    static Duration since(long startNanos, String what) {
        Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
        report(what, elapsed.toMillis() + " ms");
        return elapsed;
    }

    static void report(String what, Object figure) {
        if (Boolean.getBoolean("porthole.figures")) {
            System.out.println("figure: " + what + ": " + figure);
        }
    }
}

package dev.porthole.demo.bench;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;

/** Prints each table when it is ready, and the targets and failures at the end. */
final class Report {
    private final PrintStream out;
    private final Map<String, List<List<String>>> targets = new LinkedHashMap<>();
    private final List<String> failures = new ArrayList<>();
    private int met;
    private int missed;

    Report(PrintStream out) {
        this.out = out;
    }

    void print(Table table) {
        if (!table.isEmpty()) {
            out.println(table);
        }
    }

    void atMost(String target, String subject, double value, double bound, String unit) {
        judge(target, subject, value, bound, unit, value <= bound);
    }

    void atLeast(String target, String subject, double value, double bound, String unit) {
        judge(target, subject, value, bound, unit, value >= bound);
    }

    private void judge(String target, String subject, double value, double bound, String unit, boolean isMet) {
        String verdict;
        if (!(value > 0 && bound > 0 && Double.isFinite(value * bound))) {
            verdict = "too short a run to tell";
        } else if (isMet) {
            met++;
            verdict = "met by " + gap(value, bound);
        } else {
            missed++;
            verdict = "**missed by " + gap(value, bound) + "**";
        }
        targets.computeIfAbsent(target, name -> new ArrayList<>())
                .add(List.of(subject, Table.number(value) + unit, Table.number(bound) + unit, verdict));
    }

    private static String gap(double value, double bound) {
        return Table.number(100 * Math.abs(value - bound) / bound) + "%";
    }

    /** Runs one part of the benchmark. If it fails, that is reported and the rest goes on. */
    boolean attempt(String what, Runnable part) {
        try {
            part.run();
            return true;
        } catch (RuntimeException e) {
            Throwable cause = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
            String failure = what + ": " + (cause instanceof IllegalStateException ? cause.getMessage() : cause);
            System.err.println("Failed: " + failure);
            failures.add(failure);
            return false;
        }
    }

    /** Returns whether every part ran, with every reply right. A missed target is no failure. */
    boolean finish() {
        Table table = new Table("Targets", "Target", "Case", "Porthole", "Bound", "Verdict");
        targets.forEach((target, cases) -> {
            for (int n = 0; n < cases.size(); n++) {
                List<String> cells = new ArrayList<>(cases.get(n));
                cells.add(0, n == 0 ? target : "");
                table.row(cells.toArray());
            }
        });
        print(table);
        out.println("\nTargets met: " + met + ". Missed: " + missed + ".");
        if (!failures.isEmpty()) {
            out.println("\n### Failures\n\n```\n" + String.join("\n", failures) + "\n```");
        }
        return failures.isEmpty();
    }
}

package dev.porthole.promise;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** A row of the operator tables, which follow MongoDB's manual and share nothing with the guard's grammar. */
record Operator(Kind result, double since, String template) {
    static final List<Operator> EXPRESSIONS = read("expressions.txt");
    static final List<Operator> ACCUMULATORS = read("accumulators.txt");
    static final List<Operator> WINDOWS = read("windows.txt");

    boolean dependsOnOrder() {
        return template.endsWith("<in-order>");
    }

    private static List<Operator> read(String name) {
        try (InputStream table = Operator.class.getResourceAsStream(name)) {
            return new String(table.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> line.split(" ", 3))
                    .map(row -> new Operator(Kind.valueOf(row[0]), Double.parseDouble(row[1]), row[2]))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

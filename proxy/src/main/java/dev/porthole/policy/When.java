package dev.porthole.policy;

import static java.util.stream.Collectors.joining;

import dev.porthole.command.Names;
import dev.porthole.scope.ClaimName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The claims that select a role. Every test must hold. */
record When(List<Test> tests) {
    static final When ALWAYS = new When(List.of());
    static final List<String> OPERATORS = List.of("$in", "$all", "$exists");

    /** The claim holds one of the values; where there are none, it holds anything. */
    record Test(ClaimName claim, List<Object> values) {
        boolean holds(Map<String, ?> claims) {
            for (Object held : held(claim.in(claims))) {
                if (held != null && (values.isEmpty() || values.contains(comparable(held)))) {
                    return true;
                }
            }
            return false;
        }

        boolean implies(Test other) {
            return claim.equals(other.claim)
                    && (other.values.isEmpty() || (!values.isEmpty() && other.values.containsAll(values)));
        }

        private Collection<?> held(@Nullable Object claimed) {
            // OAuth sends its scopes as one string, with spaces between them.
            if (claimed instanceof String words
                    && (claim.name().equals("scope") || claim.name().equals("scp"))) {
                return Arrays.asList(words.split(" "));
            }
            return claimed instanceof Collection<?> many ? many : Collections.singleton(claimed);
        }

        @Override
        public String toString() {
            return claim.name()
                    + (values.isEmpty()
                            ? " is set"
                            : values.stream()
                                    .map(value -> value instanceof BigDecimal number
                                            ? number.toPlainString()
                                            : value.toString())
                                    .collect(joining(" or ", " has ", "")));
        }
    }

    static When read(Node node) {
        List<Test> tests = new ArrayList<>();
        node.members().forEach((name, expected) -> {
            ClaimName claim = new ClaimName(name);
            if (name.isBlank() || name.startsWith("$")) {
                expected.mistake("Expected the name of a claim, as in {\"groups\": \"support\"}.");
            } else if (expected.value() instanceof Map) {
                readOperators(claim, expected, tests);
            } else {
                tests.add(new Test(claim, values(expected)));
            }
        });
        return new When(List.copyOf(tests));
    }

    private static void readOperators(ClaimName claim, Node operators, List<Test> tests) {
        if (operators.members().isEmpty()) {
            operators.mistake("Expected a value, a list of values, or one of: " + String.join(", ", OPERATORS) + ".");
        }
        operators.members().forEach((operator, operand) -> {
            switch (operator) {
                case "$in" -> tests.add(new Test(claim, values(operand)));
                case "$all" -> values(operand).forEach(value -> tests.add(new Test(claim, List.of(value))));
                case "$exists" -> {
                    if (!operand.truth(true)) {
                        operand.mistake("Only true is allowed: a role is never granted for lacking a claim.");
                    }
                    tests.add(new Test(claim, List.of()));
                }
                default ->
                    operand.mistake(
                            operator.startsWith("$")
                                    ? "Unknown operator." + Names.choices(operator, OPERATORS)
                                    : "Name a nested claim with a dot: \"" + claim.name() + "." + operator + "\".");
            }
        });
    }

    private static List<Object> values(Node node) {
        if (node.isEmptyList()) {
            node.mistake("List at least one value.");
        }
        List<Object> values = new ArrayList<>();
        for (Node element : node.value() instanceof List ? node.elements() : List.of(node)) {
            Object value = element.value();
            if (value instanceof String || value instanceof Number || value instanceof Boolean) {
                values.add(comparable(value));
            } else {
                element.expected("a string, a number, true or false");
            }
        }
        return List.copyOf(values);
    }

    /** Parsers differ in the class that they give to a number. */
    private static Object comparable(Object value) {
        return value instanceof Number number && Double.isFinite(number.doubleValue())
                ? new BigDecimal(number.toString()).stripTrailingZeros()
                : value;
    }

    /** Whether every caller who matches this also matches the other. */
    boolean implies(When other) {
        return other.tests.stream().allMatch(wider -> tests.stream().anyMatch(test -> test.implies(wider)));
    }

    boolean matches(Map<String, ?> claims) {
        for (Test test : tests) {
            if (!test.holds(claims)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public String toString() {
        return tests.isEmpty()
                ? "every caller"
                : tests.stream().map(Test::toString).collect(joining(", and "));
    }
}

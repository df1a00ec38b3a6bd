package dev.porthole.query.growth;

import dev.porthole.command.Bson;
import dev.porthole.query.check.AccumulatorGrammar;
import dev.porthole.query.check.AccumulatorGrammar.Accumulator;
import java.util.Objects;
import java.util.Set;
import java.util.function.DoubleFunction;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** What one accumulator or window function gives and keeps, on the row of {@code expressions}. */
record AccumulatorGrowth(BsonDocument call, ExpressionGrowth expressions) {
    /** The accumulators that give the value of one row. */
    private static final Set<String> PICKING =
            Set.of("$min", "$max", "$first", "$last", "$top", "$bottom", "$locf", "$shift");

    /** @param gathered how many rows it takes in, given the most that it asks for */
    Extent result(DoubleFunction<Amount> gathered) {
        Extent value = argument(expressions);
        double most = Math.min(windowRows(), OperatorGrowth.countOf(options().get("n")));
        return switch (function()) {
            case "$push", "$addToSet", "$maxN", "$minN", "$firstN", "$lastN", "$topN", "$bottomN" ->
                Extent.array(gathered.apply(most), value.asPart());
            case "$concatArrays", "$setUnion" ->
                Extent.array(
                        gathered.apply(most).times(value.length().asPart()),
                        value.item().asPart());
            case "$mergeObjects" -> value.asPart().merged(gathered.apply(most));
            case "$percentile" -> Extent.array(value.length(), Extent.SCALAR);
            default -> picksOneRow() ? value : Extent.SCALAR;
        };
    }

    boolean picksOneRow() {
        return PICKING.contains(function());
    }

    double windowRows() {
        if (call.get("window") instanceof BsonDocument window
                && window.get("documents") instanceof BsonArray bounds
                && bounds.size() == 2) {
            return bounds.stream()
                            .mapToDouble(
                                    bound -> bound.equals(Bson.text("current")) ? 0 : OperatorGrowth.countOf(bound))
                            .sum()
                    + 1;
        }
        return Double.POSITIVE_INFINITY;
    }

    double argumentBytes() {
        return argument(expressions.repeated(Amount.ZERO)).size().made();
    }

    double sortKeyBytes() {
        return options().get("sortBy") instanceof BsonDocument keys
                ? keys.keySet().stream()
                        .mapToDouble(path -> expressions.row().at(path).size().made())
                        .sum()
                : 0;
    }

    private String function() {
        return call.keySet().stream()
                .filter(key -> key.startsWith("$"))
                .findFirst()
                .orElseThrow();
    }

    /** Its named options, or else its operand as the input. */
    private BsonDocument options() {
        String name = function();
        Accumulator accumulator = Objects.requireNonNull(AccumulatorGrammar.find(name), name);
        BsonValue operand = call.get(name, Bson.ZERO);
        return accumulator.signature().isNamed(operand) ? operand.asDocument() : Bson.doc("input", operand);
    }

    private Extent argument(ExpressionGrowth growth) {
        return OperatorGrowth.any(options().entrySet().stream()
                .filter(option -> !option.getKey().equals("sortBy"))
                .map(option -> growth.of(option.getValue()))
                .toList());
    }
}

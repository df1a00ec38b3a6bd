package dev.porthole.query.check;

import dev.porthole.command.FieldType;
import dev.porthole.query.check.ExpressionGrammar.Result;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The accumulators and window operators. A new one is a new row; anything absent is refused. */
public final class AccumulatorGrammar {
    enum Trait {
        /** It gives a value for any input. */
        TOTAL,
        /** Its result depends on the order of its input. */
        ORDERED,
        /** Its result is an array in no order. */
        SET,
        WINDOW_ONLY
    }

    public record Accumulator(Signature signature, Result result, Set<Trait> traits) {}

    private static final Signature ONE = Signature.positional(1, 1);
    private static final Signature NOTHING = Signature.named("", "");
    private static final Result NUMBER = Result.of(Shape.scalar(FieldType.NUMBER));
    private static final Result COUNT = Result.of(Shape.scalar(FieldType.LONG));
    private static final Result INPUT = Result.among(0, 1);
    private static final Map<String, Accumulator> ACCUMULATORS = new HashMap<>();

    static {
        add(ONE, NUMBER, "$sum $avg", Trait.TOTAL);
        add(NOTHING, COUNT, "$count", Trait.TOTAL);
        add(ONE, INPUT, "$min $max", Trait.TOTAL);
        add(ONE, INPUT, "$first $last $push", Trait.TOTAL, Trait.ORDERED);
        add(ONE, INPUT, "$addToSet", Trait.TOTAL, Trait.SET);
        add(ONE, INPUT, "$setUnion", Trait.SET);
        add(ONE, INPUT, "$mergeObjects $concatArrays", Trait.ORDERED);
        add(Signature.named("input n", ""), INPUT, "$maxN $minN");
        add(Signature.named("input n", ""), INPUT, "$firstN $lastN", Trait.ORDERED);
        add(Signature.named("output sortBy", ""), INPUT, "$top $bottom", Trait.ORDERED);
        add(Signature.named("output sortBy n", ""), INPUT, "$topN $bottomN", Trait.ORDERED);
        // These round or estimate as they go.
        add(ONE, NUMBER, "$stdDevPop $stdDevSamp", Trait.ORDERED);
        add(Signature.named("input method", ""), NUMBER, "$median", Trait.ORDERED);
        add(Signature.named("input p method", ""), Result.of(Shape.ANY), "$percentile", Trait.ORDERED);

        add(NOTHING, COUNT, "$rank $denseRank $documentNumber", Trait.WINDOW_ONLY);
        add(ONE, INPUT, "$locf", Trait.WINDOW_ONLY);
        add(ONE, NUMBER, "$linearFill", Trait.WINDOW_ONLY);
        add(Signature.positional(2, 2), NUMBER, "$covariancePop $covarianceSamp", Trait.WINDOW_ONLY);
        add(Signature.named("input", "unit"), NUMBER, "$derivative $integral", Trait.WINDOW_ONLY);
        add(Signature.named("input", "N alpha"), NUMBER, "$expMovingAvg", Trait.WINDOW_ONLY);
        add(ONE.orNamed("input", "min max"), NUMBER, "$minMaxScaler", Trait.WINDOW_ONLY);
        add(Signature.named("output by", "default"), INPUT, "$shift", Trait.WINDOW_ONLY);
    }

    private AccumulatorGrammar() {}

    public static @Nullable Accumulator find(String name) {
        return ACCUMULATORS.get(name);
    }

    static Set<String> names() {
        return ACCUMULATORS.keySet();
    }

    private static void add(Signature signature, Result result, String names, Trait... traits) {
        Set<Trait> set = EnumSet.noneOf(Trait.class);
        set.addAll(List.of(traits));
        for (String name : names.split(" ", -1)) {
            ACCUMULATORS.put(name, new Accumulator(signature, result, set));
        }
    }
}

package dev.porthole.query.growth;

import dev.porthole.command.Bson;
import dev.porthole.query.QueryLimits;
import dev.porthole.query.check.ExpressionGrammar;
import dev.porthole.query.check.ExpressionGrammar.Operator;
import dev.porthole.query.check.Signature;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Works out how large the result of a checked expression can be, and charges its memory and work to a budget.
 *
 * @param row the document that field paths read
 * @param runs how often it is evaluated for one row; zero in a trial, which is not charged
 * @param madeRuns the same where each stored array has one item
 */
record ExpressionGrowth(
        GrowthBudget budget, Extent row, @Nullable Binding variables, double runs, double madeRuns) {
    /** A fold that grows faster than by a fixed amount is followed step by step, up to this many. */
    private static final int MAX_FOLLOWED = 64;

    private static final int LONG_LIST = 1000;

    /** Trials are what can repeat, so they use up the check's own effort sooner. */
    private static final int EFFORT_IN_A_TRIAL = 12;

    record Binding(Map<String, Extent> values, @Nullable Binding outer) {}

    /** A bound on the value of a {@code $reduce} at each step, and the length that a guard holds it to. */
    private record Fold(Extent value, double longest) {}

    ExpressionGrowth on(Extent otherRow) {
        return new ExpressionGrowth(budget, otherRow, variables, runs, madeRuns);
    }

    /** For an expression that MongoDB evaluates so many times for one row. */
    ExpressionGrowth repeated(Amount times) {
        return new ExpressionGrowth(budget, row, variables, runs * times.assumed(), madeRuns * times.made());
    }

    /** For {@code $redact}, where a field path starts at each object of the row in turn. */
    ExpressionGrowth onEachObject() {
        return with(Map.of("ROOT", row)).repeated(row.objects().max(Amount.ONE)).on(row.anyObject());
    }

    /** With the variables of a {@code $let} or a {@code $lookup}. */
    ExpressionGrowth binding(BsonDocument definitions) {
        return with(fields(definitions));
    }

    private ExpressionGrowth with(Map<String, Extent> values) {
        return new ExpressionGrowth(budget, row, new Binding(values, variables), runs, madeRuns);
    }

    Extent of(BsonValue expression) {
        budget.spendEffort(runs == 0 ? EFFORT_IN_A_TRIAL : 1);
        return switch (expression) {
            case BsonString text when text.getValue().startsWith("$") -> reference(text.getValue());
            case BsonArray items -> made(Extent.list(all(items)), items.size(), "a list");
            case BsonDocument document when Bson.isOperator(document) -> call(document);
            case BsonDocument document -> made(Extent.object(fields(document)), document.size(), "an object");
            default -> literal(expression);
        };
    }

    private Extent made(Extent value, int parts, String maker) {
        budget.work(runs * (parts + 1) * OperatorGrowth.STEPS_OF_A_CALL, maker);
        return admit(value, maker);
    }

    private Extent admit(Extent value, String maker) {
        if (runs == 0) {
            budget.spendEffort((long) EFFORT_IN_A_TRIAL * value.nodes());
            return value;
        }
        return budget.admit(value, maker);
    }

    private List<Extent> all(List<BsonValue> expressions) {
        return expressions.stream().map(this::of).toList();
    }

    private Map<String, Extent> fields(BsonDocument document) {
        Map<String, Extent> fields = new HashMap<>();
        document.forEach((name, value) -> fields.put(name, of(value)));
        return fields;
    }

    private Extent literal(BsonValue value) {
        budget.spendEffort(runs == 0 ? EFFORT_IN_A_TRIAL : 1);
        return switch (value.getBsonType()) {
            case ARRAY ->
                Extent.array(
                        Amount.of(value.asArray().size()),
                        OperatorGrowth.any(
                                value.asArray().stream().map(this::literal).toList()));
            case DOCUMENT -> {
                Map<String, Extent> fields = new HashMap<>();
                value.asDocument().forEach((name, field) -> fields.put(name, literal(field)));
                yield Extent.object(fields);
            }
            case STRING, REGULAR_EXPRESSION ->
                Extent.text(Amount.of(QueryLimits.bytesOf(value)), new KnownTexts.Constant(value));
            default ->
                QueryLimits.bytesOf(value) == 0
                        ? Extent.SCALAR
                        : Extent.text(Amount.of(QueryLimits.bytesOf(value))).or(Extent.SCALAR);
        };
    }

    private Extent reference(String text) {
        boolean isVariable = text.startsWith("$$");
        String[] names = text.substring(isVariable ? 2 : 1).split("\\.", -1);
        Extent value = isVariable ? variable(names[0]) : row;
        for (int i = isVariable ? 1 : 0; i < names.length; i++) {
            // A step through an array builds another.
            budget.work(runs * value.length().made() * OperatorGrowth.STEPS_OF_A_CALL, "a field path");
            value = value.field(names[i]);
            budget.spendEffort(value.nodes());
        }
        return admit(value, "a field path");
    }

    private Extent variable(String name) {
        for (Binding binding = variables; binding != null; binding = binding.outer()) {
            Extent value = binding.values().get(name);
            if (value != null) {
                return value;
            }
        }
        return name.equals("ROOT") || name.equals("CURRENT") ? row : Extent.SCALAR;
    }

    private Extent call(BsonDocument call) {
        String name = call.getFirstKey();
        BsonValue operand = call.get(name, Bson.ZERO);
        int terms = operand instanceof BsonArray list ? list.size() : 1;
        budget.work(runs * (1 + terms / 2.0) * OperatorGrowth.STEPS_OF_A_CALL, name);
        Extent result = switch (name) {
            case "$literal" -> literal(operand);
            case "$let" -> binding(operand.asDocument().getDocument("vars")).option(operand, "in");
            case "$map", "$filter" -> each(name, operand.asDocument());
            case "$reduce" -> reduce(operand.asDocument());
            case "$range" -> range(call);
            case "$replaceAll" -> replaced(call, ordinary(name, operand));
            case "$switch" -> branches(operand.asDocument());
            case "$getField" -> getField(operand);
            case "$setField", "$unsetField" -> setField(name, operand.asDocument());
            default -> ordinary(name, operand);
        };
        return admit(result, name);
    }

    /** Each replacement in a chain could multiply stored text, though real ones hardly lengthen it. */
    private Extent replaced(BsonDocument call, Extent worst) {
        if (!worst.size().dependsOnStoredData() || worst.textBytes().assumed() <= GrowthBudget.MAX_REPLACED_BYTES) {
            return worst;
        }
        budget.guards.replacements.add(call);
        // It still depends on stored data, which the next replacement must be able to tell.
        double most = GrowthBudget.MAX_REPLACED_BYTES;
        return Extent.text(new Amount(Math.min(worst.textBytes().made(), most - 1), most));
    }

    private Extent option(BsonValue options, String name) {
        return of(options.asDocument().get(name, Bson.ZERO));
    }

    private Extent ordinary(String name, BsonValue operand) {
        Operator operator = Objects.requireNonNull(ExpressionGrammar.find(name), name);
        Signature signature = operator.signature();
        List<Extent> arguments = new ArrayList<>();
        if (signature.isNamed(operand)) {
            signature.required().forEach(key -> arguments.add(option(operand, key)));
            signature.optional().forEach(key -> arguments.add(option(operand, key)));
        } else {
            arguments.addAll(all(operand instanceof BsonArray list ? list : List.of(operand)));
        }
        OperatorGrowth growth = OperatorGrowth.of(name, operator, operand, arguments);
        budget.work(runs * growth.steps(), name);
        if (signature.required().contains("regex")) {
            backtrack(
                    name,
                    operand.asDocument(),
                    arguments.get(0).textBytes().made(),
                    arguments.get(1).texts());
        }
        return growth.builds() ? allocated(growth.result(), name) : growth.result();
    }

    /** Charges the worst pattern that the call can have. A stored one was not chosen to fit the text, and is free. */
    private void backtrack(String name, BsonDocument options, double length, KnownTexts regex) {
        if (runs == 0) {
            return;
        }
        KnownTexts.Spellings known = regex.spell(budget).orElse(null);
        double onMadeText = known == null ? Backtracking.steps(null, length) : 0;
        double onAnyText = known == null ? Backtracking.stepsOnAnyText(null) : 0;
        for (BsonValue constant : known == null ? Set.<BsonValue>of() : known.constants()) {
            BsonRegularExpression pattern = Backtracking.pattern(constant, options);
            onMadeText = Math.max(onMadeText, Backtracking.steps(pattern, length));
            onAnyText = Math.max(onAnyText, Backtracking.stepsOnAnyText(pattern));
        }
        budget.backtrack(madeRuns * onAnyText, name);
        budget.work(runs * onMadeText, name);
    }

    /** Once, however often it runs: what a loop keeps of it is counted in the loop's result. */
    private Extent allocated(Extent value, String maker) {
        if (runs > 0) {
            budget.allocate(value.size(), maker);
        }
        return value;
    }

    private Extent branches(BsonDocument options) {
        Extent result = option(options, "default");
        for (BsonValue branch : options.getArray("branches")) {
            option(branch, "case");
            result = result.or(option(branch, "then"));
            budget.spendEffort(result.nodes());
        }
        return result;
    }

    private Extent getField(BsonValue operand) {
        BsonDocument options =
                operand.isDocument() && !Bson.isOperator(operand) ? operand.asDocument() : Bson.doc("field", operand);
        option(options, "field");
        Extent input = options.containsKey("input") ? option(options, "input") : row;
        budget.spendEffort(input.nodes());
        String name = constantName(options);
        return name == null ? input.anyField() : input.field(name);
    }

    private Extent setField(String maker, BsonDocument options) {
        Extent input = option(options, "input");
        Extent value = option(options, "value");
        String name = constantName(options);
        Extent added = name == null
                ? Extent.object(
                        Amount.ONE, Extent.array(Amount.of(2), value.or(option(options, "field"))), value.nesting())
                : Extent.object(Map.of(name, value));
        budget.work(runs * input.width().assumed() * OperatorGrowth.STEPS_OF_A_CALL, maker);
        return Extent.merged(List.of(input, added));
    }

    private static @Nullable String constantName(BsonDocument options) {
        return options.get("field") instanceof BsonString name
                        && !name.getValue().startsWith("$")
                ? name.getValue()
                : null;
    }

    private static String name(BsonDocument options, String key, String byDefault) {
        return options.get(key) instanceof BsonString name ? name.getValue() : byDefault;
    }

    private ExpressionGrowth inLoop(BsonDocument options, Extent input, Amount times) {
        return with(Map.of(name(options, "arrayIndexAs", "IDX"), Extent.SCALAR))
                .with(Map.of(name(options, "as", "this"), input.item()))
                .repeated(runs == 0 ? Amount.ZERO : times);
    }

    private Extent each(String name, BsonDocument options) {
        Extent input = option(options, "input");
        option(options, "limit");
        // MongoDB computes the constants of a body even if it never runs.
        ExpressionGrowth body = inLoop(options, input, input.length().max(Amount.ONE));
        budget.work(body.runs * OperatorGrowth.STEPS_OF_A_CALL, name);
        if (name.equals("$filter")) {
            body.option(options, "cond");
            return input;
        }
        return allocated(Extent.array(input.length(), body.option(options, "in")), name);
    }

    private Extent reduce(BsonDocument options) {
        Extent input = option(options, "input");
        // Its bound is found by sizes alone, and so may miss a text that a later step brings.
        Extent initial = option(options, "initialValue").withAnyTexts();
        Amount count = input.length().max(Amount.ONE);
        String variable = name(options, "valueAs", "value");
        ExpressionGrowth trial = inLoop(options, input, Amount.ZERO);
        UnaryOperator<Extent> next = value ->
                trial.with(Map.of(variable, value)).option(options, "in").withAnyTexts();
        Fold fold = fold(options, initial, next, count);
        if (!fold.value().isAsDeepAs(next.apply(fold.value()).atMost(fold.longest()))) {
            // Its depth is bounded only by its steps, and a stored array can be longer than is assumed.
            if (count.dependsOnStoredData() && Extent.STORED_LENGTH.exceeds(count)) {
                count = count.max(Extent.STORED_LENGTH);
                fold = fold(options, initial, next, count);
            }
            if (runs > 0) {
                budget.guards.deepeningFolds.put(options, (long) count.assumed());
            }
        }
        ExpressionGrowth body = inLoop(options, input, count);
        budget.work(body.runs * OperatorGrowth.STEPS_OF_A_CALL, "$reduce");
        Extent last = body.with(Map.of(variable, fold.value())).option(options, "in");
        return fold.value().or(last.atMost(fold.longest()));
    }

    private Fold fold(BsonDocument options, Extent initial, UnaryOperator<Extent> next, Amount count) {
        UnaryOperator<Extent> step = value -> value.or(next.apply(value));
        Extent most = steadily(initial, step, count);
        boolean isCountable = count.dependsOnStoredData();
        if (most == null && !count.dependsOnStoredData() && count.made() <= MAX_FOLLOWED) {
            most = initial;
            for (int i = 1; i < count.made() && most != null; i++) {
                Extent after = budget.admit(step.apply(most), "$reduce");
                isCountable = isBetterCounted(after.length());
                most = isCountable ? null : after;
            }
        } else if (most == null) {
            // A value that is nested deeper at each step grows steadily only in its totals.
            most = steadily(
                    initial.totals(), value -> value.or(next.apply(value).totals()), count);
        }
        double longest = Double.POSITIVE_INFINITY;
        if (most == null && isCountable) {
            longest = budget.computedLength().made();
            most = counted(initial, next, longest);
            budget.guards.folds.add(options);
        }
        if (most == null) {
            throw budget.tooLarge("a $reduce whose $$value can multiply at each step");
        }
        return new Fold(most, longest);
    }

    /** Whether a list is long only in the worst case of stored data, and longer than a guard would let it be. */
    private boolean isBetterCounted(Amount length) {
        return length.dependsOnStoredData() && length.assumed() > LONG_LIST && length.exceeds(budget.computedLength());
    }

    /** A bound on a value whose length is tested after each step, or null if its parts grow as well. */
    private static @Nullable Extent counted(Extent initial, UnaryOperator<Extent> next, double longest) {
        Extent most = initial;
        for (int i = 0; i < 5 && Double.isFinite(most.size().assumed()); i++) {
            Extent after = next.apply(most).stretched(longest);
            if (most.covers(after)) {
                return most;
            }
            most = most.or(after);
        }
        return null;
    }

    /**
     * A bound on the value during so many steps, or null unless each part of it grows by at most a fixed amount in each.
     * Extents are sums, products and maxima, so what grows no faster at the end than at the start does not in between.
     */
    private static @Nullable Extent steadily(Extent initial, UnaryOperator<Extent> step, Amount count) {
        Extent before = initial;
        Extent now = initial;
        for (int i = 0; i < 3; i++) {
            before = now;
            now = step.apply(before);
            if (before.covers(now)) {
                return now;
            } else if (!Double.isFinite(now.size().assumed())) {
                return null;
            }
        }
        Extent last = now.continued(before, count);
        Extent next = step.apply(last);
        return Double.isFinite(next.size().assumed())
                        && now.continued(before, count.plus(1)).covers(next)
                ? last
                : null;
    }

    private Extent range(BsonDocument call) {
        BsonArray arguments = call.getArray("$range");
        Amount length;
        if (arguments.stream().allMatch(BsonValue::isNumber)) {
            double step = arguments.size() > 2 ? number(arguments.get(2)) : 1;
            double count = Math.ceil((number(arguments.get(1)) - number(arguments.get(0))) / step);
            // MongoDB rejects the arguments that give no finite count.
            length = Amount.of(Double.isFinite(count) ? Math.max(0, count) : 0);
        } else {
            length = magnitude(arguments.get(0)).plus(magnitude(arguments.get(1)));
            all(arguments.subList(2, arguments.size()));
            Amount most = budget.computedLength();
            if (Double.isNaN(length.assumed()) || length.exceeds(most)) {
                budget.guards.ranges.add(call);
                length = most;
            }
        }
        Extent result = Extent.array(length, Extent.SCALAR);
        allocated(result, "$range");
        budget.work(runs * result.size().assumed(), "$range");
        return result;
    }

    /** How far from zero a number can be. The size of a stored value needs no guard, since that much is there already. */
    private Amount magnitude(BsonValue expression) {
        if (expression.isNumber()) {
            return Amount.of(Math.abs(number(expression)));
        }
        String name = Bson.isOperator(expression) ? expression.asDocument().getFirstKey() : "";
        BsonValue operand =
                name.isEmpty() ? expression : expression.asDocument().get(name, Bson.ZERO);
        List<BsonValue> arguments = operand instanceof BsonArray list ? list : List.of(operand);
        return switch (name) {
            case "$size" -> of(arguments.get(0)).length();
            case "$strLenCP", "$strLenBytes" -> {
                Extent text = of(arguments.get(0));
                budget.work(runs * text.size().assumed(), name);
                // The extent of a literal counts characters, of up to three bytes each.
                yield text.textBytes().times(name.equals("$strLenCP") ? 1 : 3);
            }
            case "$add", "$subtract" -> {
                budget.work(runs * arguments.size() * OperatorGrowth.STEPS_OF_A_CALL, name);
                yield arguments.stream().map(this::magnitude).reduce(Amount.ZERO, Amount::plus);
            }
            default -> {
                of(expression);
                yield Amount.UNKNOWN;
            }
        };
    }

    private static double number(BsonValue value) {
        return value.asNumber().doubleValue();
    }
}

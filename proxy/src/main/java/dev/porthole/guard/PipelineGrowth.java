package dev.porthole.guard;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.guard.AccumulatorGrammar.Accumulator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonRegularExpression;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Bounds what a checked query can make MongoDB build and compute for one row, where no deadline stops it. It follows the
 * {@link Extent} of the row through every stage, and refuses a query that could pass the {@link GrowthBudget}. A length
 * that is known only when the query runs gets the most that the budget allows, and a {@link LengthGuard}.
 */
final class PipelineGrowth {
    /** MongoDB itself holds {@code $densify} to the first. */
    private static final int[] COMPUTED_LENGTHS = {500_000, 100_000, 30_000, 10_000, 3000, 1000, 300, 100, 30, 10};

    /** The accumulators that give the value of one row. */
    private static final Set<String> PICKING =
            Set.of("$min", "$max", "$first", "$last", "$top", "$bottom", "$locf", "$shift");

    /** What a group takes in memory beyond its values. */
    private static final int GROUP_BYTES = 64;

    /** An extent counts up to this many times the bytes that ordinary rows take as BSON. */
    private static final int BYTES_FOR_ONE_OF_BSON = 4;

    /** The guard of a field that gathers rows of a {@code $densify}, to follow the step at {@code index}. */
    private record Gathering(List<Step> steps, int index, Step guard) {}

    private final GrowthBudget budget;
    private final List<Gathering> gatherings;
    private final List<Step> steps;
    private ExpressionGrowth expressions;
    private int index;

    /** How many rows the query can have made out of each stored one. */
    private double rows = 1;

    /** The same with all that {@code $densify} may add, since its rows are counted only where they are gathered. */
    private double uncountedRows = 1;

    /** For how many generated rows this pipeline is run. */
    private double outerRows = 1;

    private boolean densified;

    /**
     * The row if each group had gathered just one generated row, or null where that is not known. Groups share the rows
     * out, so all rows together are no larger than one full row and this for each.
     */
    private @Nullable Extent lean;

    /** The lists that the last group gathered. Unwinding one only gives back the rows that were there before. */
    private final Set<String> regrouped = new HashSet<>();

    /** The rows that went into the last group, which a later limit on the groups need not lessen. */
    private double groupedRows = 1;

    private double uncountedGroupedRows = 1;

    private PipelineGrowth(List<Step> steps, ExpressionGrowth expressions, List<Gathering> gatherings) {
        this.steps = steps;
        this.budget = expressions.budget();
        this.expressions = expressions;
        this.gatherings = gatherings;
    }

    /** Refuses the query, or adds to its steps the guards that it needs. */
    static void bound(List<Step> steps, Location at) {
        long effort = 0;
        for (int attempt = 0; ; attempt++) {
            int length = COMPUTED_LENGTHS[attempt];
            GrowthBudget budget = new GrowthBudget(length, effort, at);
            List<Gathering> gatherings = new ArrayList<>();
            try {
                new PipelineGrowth(steps, new ExpressionGrowth(budget, Extent.STORED_ROW, null, 1), gatherings)
                        .follow();
            } catch (Refusal refusal) {
                if (!budget.isWorthRetrying() || attempt == COMPUTED_LENGTHS.length - 1) {
                    throw refusal;
                }
                effort = budget.effort();
                continue;
            }
            budget.computedRanges.forEach(range -> LengthGuard.limitRange(range, length));
            budget.countedFolds.forEach(fold -> LengthGuard.limitFold(fold, length));
            budget.countedReplacements.forEach(
                    call -> LengthGuard.limitReplacement(call, GrowthBudget.MAX_REPLACED_BYTES));
            for (int i = gatherings.size() - 1; i >= 0 && attempt > 0; i--) {
                Gathering each = gatherings.get(i);
                each.steps().add(each.index() + 1, each.guard());
            }
            return;
        }
    }

    private PipelineGrowth follow() {
        for (index = 0; index < steps.size(); index++) {
            Step step = steps.get(index);
            budget.forEachOf(outerRows * uncountedRows);
            if (step instanceof Step.Sort) {
                holdRows(Math.min(uncountedRows, limitAt(index + 1)), "$sort");
            } else if (step instanceof Step.Match match) {
                match.conditions().forEach(condition -> filter(condition.filter()));
            } else if (step instanceof Step.Plain plain) {
                stage(plain.stage());
            } else if (step instanceof Step.Group group) {
                stage(group.stage());
            } else if (step instanceof Step.Join join) {
                join(join);
            } else if (step instanceof Step.Graph graph) {
                expressions.of(graph.startWith());
                filter(graph.options().getDocument("restrictSearchWithMatch", new BsonDocument()));
                write(
                        Map.of(graph.as(), Extent.array(Extent.STORED_LENGTH, Extent.STORED_ROW.asPart())),
                        "$graphLookup");
            } else if (step instanceof Step.Facet facet) {
                facet(facet);
            } else if (step instanceof Step.Keep keep) {
                keep(keep.paths());
            }
        }
        return this;
    }

    private Extent row() {
        return expressions.row();
    }

    private void become(Extent row, String maker) {
        expressions = expressions.on(budget.admit(row, maker));
        lean = null;
    }

    private void hold(double count, Extent each, String maker) {
        budget.hold(count * each.size().made(), maker);
    }

    private void holdRows(double count, String maker) {
        double full = row().size().made();
        budget.hold(
                lean == null
                        ? count * full
                        : Math.min(count * full, count * lean.size().made() + full),
                maker);
    }

    /** The most rows that the step lets pass. */
    private double limitAt(int position) {
        return OperatorGrowth.countOf(
                position < steps.size() && steps.get(position) instanceof Step.Plain plain
                        ? plain.stage().get("$limit")
                        : null);
    }

    private void oneRowIsLeft() {
        rows = 1;
        uncountedRows = 1;
        densified = false;
        lean = null;
        regrouped.clear();
    }

    /** Charges the way along a path, and tells how often its end is reached. */
    private double walk(String path) {
        Amount places = row().places(path);
        budget.spendEffort(
                path.contains(".") ? row().field(FieldPaths.root(path)).nodes() : 0);
        budget.work((places.made() - 1) * OperatorGrowth.STEPS_OF_A_CALL, "a path through a generated list");
        return places.assumed();
    }

    private Extent computedAt(String path, BsonValue expression) {
        return expressions.repeated(walk(path)).of(expression);
    }

    /** What is only passed on grows with the lists in it, and no faster. Anything else counts in full. */
    private Extent leanOf(BsonValue expression) {
        ExpressionGrowth trial = expressions.repeated(0);
        if (expression instanceof BsonDocument object && !Bson.isOperator(object)) {
            Map<String, Extent> fields = new HashMap<>();
            object.forEach((name, value) -> fields.put(name, leanOf(value)));
            return Extent.object(fields);
        }
        return (lean != null && expression.isString() ? trial.on(lean) : trial).of(expression);
    }

    private void write(Map<String, Extent> paths, String maker) {
        regrouped.removeAll(paths.keySet());
        become(row().with(paths), maker);
    }

    private void keep(List<String> paths) {
        paths.forEach(this::walk);
        Extent leanAfter = lean == null ? null : kept(lean, paths);
        become(kept(row(), paths), "$project");
        lean = leanAfter;
    }

    private static Extent kept(Extent row, List<String> paths) {
        Map<String, Extent> kept = new HashMap<>();
        for (String path : paths) {
            kept.computeIfAbsent(FieldPaths.root(path), row::field);
        }
        return Extent.object(kept);
    }

    private void filter(BsonDocument filter) {
        filter.forEach((key, value) -> {
            if (key.equals("$expr")) {
                expressions.of(value);
            } else if (Bson.LOGICAL.contains(key)) {
                value.asArray().forEach(branch -> filter(branch.asDocument()));
            } else if (!key.startsWith("$")) {
                test(key, value);
            }
        });
    }

    private void test(String path, BsonValue condition) {
        Extent field = row().at(path);
        budget.spendEffort(field.nodes());
        budget.work(
                field.size().made() + stepsOf(condition, field.size().made(), field.longestText()),
                "a filter on a generated value");
    }

    /** Each operator reads the whole field, and each pattern every text in it. */
    private static double stepsOf(BsonValue condition, double bytes, double text) {
        double steps = 0;
        BsonRegularExpression pattern = Patterns.of(condition);
        if (pattern != null) {
            steps = Math.max(1, bytes / (text + Extent.VALUE_BYTES)) * Backtracking.steps(pattern, text);
        }
        if (condition instanceof BsonDocument operators) {
            int tests = operators.size() + (operators.get("$all") instanceof BsonArray each ? each.size() : 0);
            steps += tests * bytes;
            for (BsonValue operand : operators.values()) {
                steps += stepsOf(operand, bytes, text);
            }
        } else if (condition instanceof BsonArray items) {
            for (BsonValue item : items) {
                steps += stepsOf(item, bytes, text);
            }
        }
        return steps;
    }

    private void stage(BsonDocument stage) {
        String name = stage.getFirstKey();
        BsonValue body = stage.get(name, stage);
        switch (name) {
            case "$project", "$addFields" -> project(name, body.asDocument());
            case "$replaceWith" -> {
                regrouped.clear();
                become(expressions.of(body), name);
            }
            case "$redact" -> {
                budget.spendEffort((long) row().nodes() * row().nodes() / 4);
                (mayDescend(body) ? expressions.onEachObject() : expressions).of(body);
            }
            case "$unwind" -> unwind(body.isString() ? Bson.doc("path", body) : body.asDocument());
            case "$count" -> {
                become(Extent.object(Map.of(body.asString().getValue(), Extent.SCALAR)), name);
                oneRowIsLeft();
            }
            case "$group" -> group(name, body.asDocument().get(Bson.ID, body), body.asDocument());
            case "$bucket", "$bucketAuto" -> {
                BsonDocument options = body.asDocument();
                BsonDocument key = Bson.doc("min", options.get("groupBy", body))
                        .append("max", options.get("boundaries", Bson.ZERO))
                        .append("default", options.get("default", Bson.ZERO));
                if (name.equals("$bucketAuto")) {
                    holdRows(uncountedRows, name);
                }
                group(name, key, options.getDocument("output", new BsonDocument()));
            }
            case "$setWindowFields", "$fill" -> window(name, body.asDocument());
            case "$densify" -> {
                rows = budget.requireRows(rows + budget.computedLength().made(), name);
                uncountedRows += COMPUTED_LENGTHS[0];
                densified = true;
                regrouped.clear();
                // It sorts its input, and its own numbers are not stored ones.
                holdRows(uncountedRows - COMPUTED_LENGTHS[0], name);
                String field = body.asDocument().getString("field").getValue();
                become(row().replacing(field, row().at(field).or(Extent.SCALAR)), name);
            }
            case "$limit" -> {
                double most = Math.max(1, limitAt(index));
                rows = Math.min(rows, most);
                uncountedRows = Math.min(uncountedRows, most);
            }
            case "$sample" -> holdRows(uncountedRows, name);
            case "$unset" ->
                (body instanceof BsonArray paths ? paths : List.of(body))
                        .forEach(path -> walk(path.asString().getValue()));
            case "$skip" -> {}
            default -> throw new IllegalStateException("no rule for the growth of " + name);
        }
    }

    private static boolean mayDescend(BsonValue verdict) {
        BsonValue choice = verdict instanceof BsonDocument call ? call.get("$cond") : null;
        if (choice instanceof BsonArray parts) {
            return parts.stream().skip(1).anyMatch(PipelineGrowth::mayDescend);
        } else if (choice instanceof BsonDocument parts) {
            return mayDescend(parts.get("then", Bson.ZERO)) || mayDescend(parts.get("else", Bson.ZERO));
        }
        return !verdict.equals(Bson.text("$$KEEP")) && !verdict.equals(Bson.text("$$PRUNE"));
    }

    private void project(String name, BsonDocument specification) {
        boolean keepsAll = name.equals("$addFields");
        List<String> paths = new ArrayList<>(List.of(Bson.ID));
        Map<String, Extent> computed = new HashMap<>();
        Map<String, Extent> leanValues = new HashMap<>();
        for (FieldStages.Entry entry : FieldStages.entries(specification, Location.of(name))) {
            boolean isFlag = !keepsAll && entry.isFlag();
            boolean isDotted = entry.path().contains(".");
            if (!isFlag) {
                computed.put(entry.path(), computedAt(entry.path(), entry.value()));
                if (lean != null && !isDotted) {
                    leanValues.put(entry.path(), leanOf(entry.value()));
                }
            }
            // The arrays above a dotted path stay.
            if (isFlag || isDotted) {
                paths.add(entry.path());
            }
        }
        if (!keepsAll) {
            keep(paths);
        }
        Extent leanAfter = lean != null && leanValues.size() == computed.size() ? lean.with(leanValues) : null;
        write(computed, name);
        lean = leanAfter;
    }

    private void unwind(BsonDocument options) {
        String path = options.getString("path").getValue().substring(1);
        Extent list = row().at(path);
        if (!regrouped.contains(path)) {
            rows = budget.requireRows(rows * Math.max(1, list.length().made()), "$unwind");
            uncountedRows *= Math.max(1, list.length().made());
        } else {
            rows = groupedRows;
            uncountedRows = uncountedGroupedRows;
        }
        regrouped.clear();
        become(row().replacing(path, list.unwound()), "$unwind");
    }

    private void group(String name, BsonValue key, BsonDocument outputs) {
        Extent id = expressions.of(key);
        Map<String, Extent> fields = new HashMap<>(Map.of(Bson.ID, name.equals("$group") ? id : id.totals()));
        Map<String, Extent> leanFields = new HashMap<>(fields);
        double groups = key.isNull() ? 1 : uncountedRows;
        double held = groups * (id.size().made() + GROUP_BYTES);
        regrouped.clear();
        for (String field : outputs.keySet()) {
            if (field.equals(Bson.ID)) {
                continue;
            }
            BsonDocument call = outputs.getDocument(field);
            Extent value = accumulated(field, call);
            double bytes = groups * value.size().made();
            Extent leanValue = value;
            if (call.containsKey("$push") || call.containsKey("$addToSet")) {
                regrouped.add(field);
                Extent item = leanOf(call.get(call.getFirstKey(), call)).asPart();
                leanValue = Extent.array(Extent.STORED_LENGTH, item);
                value = sharedOut(this, field, value, item);
                bytes = Math.max(
                        value.size().made(), uncountedRows * item.size().made());
            } else if (!value.width().isZero() && !PICKING.contains(functionOf(call))) {
                // Each row goes to one group only.
                bytes = uncountedRows * keptBytes(call);
            } else {
                bytes += groups * sortKeyBytes(call);
            }
            held += bytes;
            fields.put(field, value);
            leanFields.put(field, leanValue);
        }
        budget.hold(held, name);
        groupedRows = rows;
        uncountedGroupedRows = uncountedRows;
        become(Extent.object(fields), name);
        if (key.isNull()) {
            // Its lists count anew when they are unwound.
            oneRowIsLeft();
        } else if (rows > 1) {
            lean = Extent.object(leanFields);
        }
    }

    /** A list of the source's rows, whose own lists cannot all be full at once. */
    private Extent sharedOut(PipelineGrowth source, String path, Extent list, Extent leanItem) {
        Amount total = list.length().times(leanItem.size()).plus(list.item().size());
        if (source.lean == null || total.made() * 2 > list.size().made()) {
            return list;
        }
        if (source.densified) {
            long bytes = (long) total.assumed() / BYTES_FOR_ONE_OF_BSON;
            gatherings.add(
                    new Gathering(steps, index, LengthGuard.limitGatheredBytes(path, bytes, (long) source.rows)));
        }
        return Extent.opaque(total, list.length(), list.item());
    }

    private void window(String name, BsonDocument options) {
        holdRows(uncountedRows, name);
        hold(uncountedRows, expressions.of(options.get("partitionBy", Bson.ZERO)), name);
        Map<String, Extent> fields = new HashMap<>();
        options.getDocument("output").forEach((path, output) -> {
            BsonDocument call = output.asDocument();
            Extent value = name.equals("$fill")
                    ? row().at(path).or(computedAt(path, call.get("value", Bson.ZERO)))
                    : accumulated(path, call);
            if (!name.equals("$fill")) {
                // A function keeps its argument for each row of its window.
                hold(Math.min(uncountedRows, windowRows(call)), argument(call, expressions.repeated(0)), name);
            }
            fields.put(path, value);
        });
        write(fields, name);
    }

    private static double windowRows(BsonDocument call) {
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

    private static String functionOf(BsonDocument call) {
        return call.keySet().stream()
                .filter(key -> key.startsWith("$"))
                .findFirst()
                .orElseThrow();
    }

    /** The named options of an accumulator, or else its operand as the input. */
    private static BsonDocument optionsOf(BsonDocument call) {
        String name = functionOf(call);
        Accumulator accumulator = Objects.requireNonNull(AccumulatorGrammar.find(name), name);
        BsonValue operand = call.get(name, Bson.ZERO);
        return accumulator.signature().isNamed(operand) ? operand.asDocument() : Bson.doc("input", operand);
    }

    private static Extent argument(BsonDocument call, ExpressionGrowth expressions) {
        return OperatorGrowth.any(optionsOf(call).entrySet().stream()
                .filter(option -> !option.getKey().equals("sortBy"))
                .map(option -> expressions.of(option.getValue()))
                .toList());
    }

    /** What an accumulator keeps for one row: its argument, and the fields that it sorts by. */
    private double keptBytes(BsonDocument call) {
        return argument(call, expressions.repeated(0)).size().made() + sortKeyBytes(call);
    }

    private double sortKeyBytes(BsonDocument call) {
        return optionsOf(call).get("sortBy") instanceof BsonDocument keys
                ? keys.keySet().stream()
                        .mapToDouble(path -> row().at(path).size().made())
                        .sum()
                : 0;
    }

    private Extent accumulated(String field, BsonDocument call) {
        Extent value = argument(call, expressions);
        double most = Math.min(
                windowRows(call), OperatorGrowth.countOf(optionsOf(call).get("n")));
        if (PICKING.contains(functionOf(call))) {
            return value;
        }
        return switch (functionOf(call)) {
            case "$push", "$addToSet", "$maxN", "$minN", "$firstN", "$lastN", "$topN", "$bottomN" ->
                Extent.array(gathered(this, field, most), value.asPart());
            case "$concatArrays", "$setUnion" ->
                Extent.array(
                        gathered(this, field, most).times(value.length().asPart()),
                        value.item().asPart());
            case "$mergeObjects" -> value.asPart().merged(gathered(this, field, most));
            case "$percentile" -> Extent.array(value.length(), Extent.SCALAR);
            default -> Extent.SCALAR;
        };
    }

    /** How many rows of the source one field of this pipeline can gather, if it takes no more than {@code most}. */
    private Amount gathered(PipelineGrowth source, String path, double most) {
        if (source.densified && most > source.rows) {
            gatherings.add(new Gathering(steps, index, LengthGuard.limitGathered(path, (long) source.rows)));
        }
        return Extent.STORED_LENGTH.plus(source.rows - 1).atMost(most);
    }

    /** All that another pipeline gives, as one list. */
    private Extent results(PipelineGrowth source, String path, String maker) {
        Extent list = Extent.array(
                gathered(source, path, Double.POSITIVE_INFINITY), source.row().asPart());
        Extent item = Objects.requireNonNullElse(source.lean, source.row()).asPart();
        // A $lookup keeps them in its cache as well.
        budget.hold(
                source.uncountedRows * item.size().made() + source.row().size().made(), maker);
        return sharedOut(source, path, list, item);
    }

    private void join(Step.Join join) {
        BsonDocument options = join.options();
        ExpressionGrowth inside = expressions
                .binding(options.getDocument("let", new BsonDocument()))
                .on(Extent.STORED_ROW);
        PipelineGrowth inner = new PipelineGrowth(join.read().steps, inside, gatherings);
        inner.outerRows = join.name().equals("$lookup") ? outerRows * uncountedRows : outerRows;
        inner.follow();
        if (join.name().equals("$lookup")) {
            String as = options.getString("as").getValue();
            write(Map.of(as, results(inner, as, join.name())), join.name());
        } else {
            // Stored rows only add to the stored rows.
            rows = budget.requireRows(rows + inner.rows - 1, join.name());
            uncountedRows += inner.uncountedRows - 1;
            densified |= inner.densified;
            regrouped.clear();
            become(row().or(inner.row()), join.name());
        }
    }

    private void facet(Step.Facet facet) {
        Map<String, Extent> fields = new HashMap<>();
        facet.branches().forEach((name, branch) -> {
            PipelineGrowth inner = new PipelineGrowth(branch, expressions, gatherings);
            inner.rows = rows;
            inner.uncountedRows = uncountedRows;
            inner.outerRows = outerRows;
            inner.densified = densified;
            inner.lean = lean;
            inner.groupedRows = groupedRows;
            inner.uncountedGroupedRows = uncountedGroupedRows;
            inner.regrouped.addAll(regrouped);
            inner.follow();
            fields.put(name, results(inner, name, "$facet"));
        });
        become(Extent.object(fields), "$facet");
        oneRowIsLeft();
    }
}

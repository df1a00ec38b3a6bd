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

/**
 * Bounds what a checked query can make MongoDB build and compute for one row, where no deadline stops it. It follows the
 * {@link Extent} of the row through every stage, and refuses a query that could pass the {@link GrowthBudget}. A length
 * that is known only when the query runs gets the most that the budget allows, and a {@link LengthGuard}.
 */
final class PipelineGrowth {
    /** MongoDB itself holds {@code $densify} to the first. */
    private static final int[] COMPUTED_LENGTHS = {500_000, 100_000, 30_000, 10_000, 3000, 1000, 300, 100, 30, 10};

    /** A field that gathers rows of a {@code $densify}, after the step at {@code index}. */
    private record Gathering(List<Step> steps, int index, String path, long most) {}

    private final GrowthBudget budget;
    private final List<Gathering> gatherings;
    private final List<Step> steps;
    private ExpressionGrowth expressions;
    private int index;

    /** How many rows the query can have made out of each stored one. */
    private double rows = 1;

    private boolean densified;

    /** The lists that the last group gathered. Unwinding one only gives back the rows that were there before. */
    private final Set<String> regrouped = new HashSet<>();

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
            for (int i = gatherings.size() - 1; i >= 0 && attempt > 0; i--) {
                Gathering each = gatherings.get(i);
                each.steps().add(each.index() + 1, LengthGuard.limitGathered(each.path(), each.most()));
            }
            return;
        }
    }

    private PipelineGrowth follow() {
        for (index = 0; index < steps.size(); index++) {
            Step step = steps.get(index);
            if (step instanceof Step.Match match) {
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
                become(Extent.object(kept(keep.paths())), "$project");
            }
        }
        return this;
    }

    private Extent row() {
        return expressions.row();
    }

    private void become(Extent row, String maker) {
        expressions = expressions.on(budget.admit(row, maker));
    }

    private void write(Map<String, Extent> paths, String maker) {
        regrouped.removeAll(paths.keySet());
        become(row().with(paths), maker);
    }

    private Map<String, Extent> kept(List<String> paths) {
        Map<String, Extent> kept = new HashMap<>();
        for (String path : paths) {
            kept.computeIfAbsent(FieldPaths.root(path), row()::field);
        }
        return kept;
    }

    private void filter(BsonDocument filter) {
        filter.forEach((key, value) -> {
            if (key.equals("$expr")) {
                expressions.of(value);
            } else if (FilterGrammar.LOGICAL.contains(key)) {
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
            case "$project" -> project(body.asDocument());
            case "$addFields" -> {
                Map<String, Extent> computed = new HashMap<>();
                FieldStages.entries(body.asDocument(), Location.of(name))
                        .forEach(entry -> computed.put(entry.path(), expressions.of(entry.value())));
                write(computed, name);
            }
            case "$replaceWith" -> {
                regrouped.clear();
                become(expressions.of(body), name);
            }
            case "$redact" -> expressions.of(body);
            case "$unwind" -> unwind(body.isString() ? Bson.doc("path", body) : body.asDocument());
            case "$count" -> {
                become(Extent.object(Map.of(body.asString().getValue(), Extent.SCALAR)), name);
                rows = 1;
            }
            case "$group" -> group(name, body.asDocument().get(Bson.ID, body), body.asDocument());
            case "$bucket", "$bucketAuto" -> {
                BsonDocument options = body.asDocument();
                BsonDocument key = Bson.doc("min", options.get("groupBy", body))
                        .append("max", options.get("boundaries", Bson.ZERO))
                        .append("default", options.get("default", Bson.ZERO));
                group(name, key, options.getDocument("output", new BsonDocument()));
            }
            case "$setWindowFields", "$fill" -> window(name, body.asDocument());
            case "$densify" -> {
                rows = budget.requireRows(rows + budget.computedLength().made(), name);
                densified = true;
            }
            case "$limit", "$skip", "$sample", "$unset" -> {}
            default -> throw new IllegalStateException("no rule for the growth of " + name);
        }
    }

    private void project(BsonDocument specification) {
        List<String> paths = new ArrayList<>(List.of(Bson.ID));
        Map<String, Extent> computed = new HashMap<>();
        for (FieldStages.Entry entry : FieldStages.entries(specification, Location.of("$project"))) {
            if (!entry.isFlag()) {
                computed.put(entry.path(), expressions.of(entry.value()));
            }
            // The arrays above a dotted path stay.
            if (entry.isFlag() || entry.path().contains(".")) {
                paths.add(entry.path());
            }
        }
        become(Extent.object(kept(paths)), "$project");
        write(computed, "$project");
    }

    private void unwind(BsonDocument options) {
        String path = options.getString("path").getValue().substring(1);
        Extent list = row().at(path);
        if (!regrouped.contains(path)) {
            rows = budget.requireRows(rows * Math.max(1, list.length().made()), "$unwind");
        }
        regrouped.clear();
        become(row().replacing(path, list.unwound()), "$unwind");
    }

    private void group(String name, BsonValue key, BsonDocument outputs) {
        Extent id = expressions.of(key);
        Map<String, Extent> fields = new HashMap<>(Map.of(Bson.ID, name.equals("$group") ? id : id.totals()));
        regrouped.clear();
        outputs.forEach((field, call) -> {
            if (!field.equals(Bson.ID)) {
                fields.put(field, accumulated(field, call.asDocument()));
                if (call.asDocument().containsKey("$push") || call.asDocument().containsKey("$addToSet")) {
                    regrouped.add(field);
                }
            }
        });
        become(Extent.object(fields), name);
        if (key.isNull()) {
            // One row is left, and so its lists count anew when they are unwound.
            rows = 1;
            densified = false;
            regrouped.clear();
        }
    }

    private void window(String name, BsonDocument options) {
        expressions.of(options.get("partitionBy", Bson.ZERO));
        Map<String, Extent> fields = new HashMap<>();
        options.getDocument("output").forEach((path, output) -> {
            BsonDocument call = output.asDocument();
            fields.put(
                    path,
                    name.equals("$fill")
                            ? row().at(path).or(expressions.of(call.get("value", Bson.ZERO)))
                            : accumulated(path, call));
        });
        write(fields, name);
    }

    private Extent accumulated(String field, BsonDocument call) {
        String name = call.keySet().stream()
                .filter(key -> key.startsWith("$"))
                .findFirst()
                .orElseThrow();
        Accumulator accumulator = Objects.requireNonNull(AccumulatorGrammar.find(name), name);
        BsonValue operand = call.get(name, Bson.ZERO);
        Extent value = Extent.SCALAR;
        if (accumulator.signature().isNamed(operand)) {
            for (Map.Entry<String, BsonValue> option : operand.asDocument().entrySet()) {
                value = option.getKey().equals("sortBy") ? value : value.or(expressions.of(option.getValue()));
            }
        } else {
            value = expressions.of(operand);
        }
        return switch (name) {
            case "$min", "$max", "$first", "$last", "$top", "$bottom", "$locf", "$shift" -> value;
            case "$push", "$addToSet", "$maxN", "$minN", "$firstN", "$lastN", "$topN", "$bottomN" ->
                Extent.array(gathered(this, field), value.asPart());
            case "$concatArrays", "$setUnion" ->
                Extent.array(
                        gathered(this, field).times(value.length().asPart()),
                        value.item().asPart());
            case "$mergeObjects" -> value.asPart().merged(gathered(this, field));
            case "$percentile" -> Extent.array(value.length(), Extent.SCALAR);
            default -> Extent.SCALAR;
        };
    }

    /** How many rows of the source one field of this pipeline can gather. */
    private Amount gathered(PipelineGrowth source, String path) {
        if (source.densified) {
            gatherings.add(new Gathering(steps, index, path, (long) source.rows));
        }
        return Extent.STORED_LENGTH.plus(source.rows - 1);
    }

    private void join(Step.Join join) {
        BsonDocument options = join.options();
        ExpressionGrowth inside = expressions
                .binding(options.getDocument("let", new BsonDocument()))
                .on(Extent.STORED_ROW);
        PipelineGrowth inner = new PipelineGrowth(join.read().steps, inside, gatherings).follow();
        if (join.name().equals("$lookup")) {
            String as = options.getString("as").getValue();
            write(Map.of(as, Extent.array(gathered(inner, as), inner.row().asPart())), join.name());
        } else {
            // Stored rows only add to the stored rows.
            rows = budget.requireRows(rows + inner.rows - 1, join.name());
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
            inner.densified = densified;
            inner.follow();
            fields.put(name, Extent.array(gathered(inner, name), inner.row().asPart()));
        });
        become(Extent.object(fields), "$facet");
        regrouped.clear();
        rows = 1;
        densified = false;
    }
}

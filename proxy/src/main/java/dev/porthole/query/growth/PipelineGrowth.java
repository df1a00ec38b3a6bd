package dev.porthole.query.growth;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.query.Stage;
import dev.porthole.query.check.FieldStages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Bounds what a checked query can make MongoDB build and compute for one row, where no deadline stops it. It follows the
 * {@link Extent} of the row through every stage, and refuses a query that could pass the {@link GrowthBudget}. A length
 * that is known only when the query runs gets the most that the budget allows, and a {@link LengthGuard}.
 */
public final class PipelineGrowth {
    /** What a group takes in memory beyond its values. */
    private static final int GROUP_BYTES = 64;

    /** An extent counts up to this many times the bytes that ordinary rows take as BSON. */
    private static final int BYTES_FOR_ONE_OF_BSON = 4;

    /**
     * The lists that the last group gathered. Unwinding one only gives back the rows that were there before.
     *
     * @param rows those that went into the group, which a later limit on the groups need not lessen
     */
    private record Regrouping(Set<String> lists, RowCount rows) {
        static final Regrouping NONE = new Regrouping(Set.of(), RowCount.ONE);

        Regrouping without(Set<String> paths) {
            Set<String> left = new HashSet<>(lists);
            left.removeAll(paths);
            return new Regrouping(left, rows);
        }
    }

    private final GrowthBudget budget;
    private final List<Stage> steps;

    /** For how many generated rows this pipeline is run. */
    private final double outerRows;

    private ExpressionGrowth expressions;
    private int index;
    private RowCount rows = RowCount.ONE;
    private Regrouping regrouping = Regrouping.NONE;

    /**
     * The row if each group had gathered just one generated row, or null where that is not known. Groups share the rows
     * out, so all rows together are no larger than one full row and this for each.
     */
    private @Nullable Extent lean;

    private PipelineGrowth(List<Stage> steps, ExpressionGrowth expressions, double outerRows) {
        this.steps = steps;
        this.budget = expressions.budget();
        this.expressions = expressions;
        this.outerRows = outerRows;
    }

    /** Refuses the query, or adds to its steps the guards that it needs. */
    public static void bound(List<Stage> steps, Location at) {
        GrowthBudget budget = GrowthBudget.first(at);
        while (true) {
            try {
                new PipelineGrowth(steps, new ExpressionGrowth(budget, Extent.STORED_ROW, null, 1, 1), 1).follow();
                budget.writeGuards();
                return;
            } catch (Refusal refusal) {
                budget = budget.stricter().orElseThrow(() -> refusal);
            }
        }
    }

    private PipelineGrowth follow() {
        for (index = 0; index < steps.size(); index++) {
            Stage step = steps.get(index);
            budget.forEachOf(outerRows * rows.passing());
            if (step instanceof Stage.Sort) {
                holdRows(Math.min(rows.passing(), limitAt(index + 1)), "$sort");
            } else if (step instanceof Stage.Match match) {
                match.conditions().forEach(condition -> new FilterGrowth(expressions).charge(condition.filter()));
            } else if (step instanceof Stage.Plain plain) {
                stage(plain.stage());
            } else if (step instanceof Stage.Group group) {
                stage(group.stage());
            } else if (step instanceof Stage.Join join) {
                join(join);
            } else if (step instanceof Stage.Graph graph) {
                expressions.of(graph.startWith());
                new FilterGrowth(expressions)
                        .charge(graph.options().getDocument("restrictSearchWithMatch", new BsonDocument()));
                write(
                        Map.of(graph.as(), Extent.array(Extent.STORED_LENGTH, Extent.STORED_ROW.asPart())),
                        "$graphLookup");
            } else if (step instanceof Stage.Facet facet) {
                facet(facet);
            } else if (step instanceof Stage.Keep keep) {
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

    private void guardAfter(List<Stage> guard) {
        budget.guards.insert(steps, index + 1, guard);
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
                position < steps.size() && steps.get(position) instanceof Stage.Plain plain
                        ? plain.stage().get("$limit")
                        : null);
    }

    private void oneRowIsLeft() {
        rows = RowCount.ONE;
        lean = null;
        regrouping = Regrouping.NONE;
    }

    /** Charges the way along a path, and tells how often its end is reached. */
    private Amount walk(String path) {
        Amount places = row().places(path);
        budget.spendEffort(
                path.contains(".") ? row().field(FieldPaths.root(path)).nodes() : 0);
        budget.work((places.made() - 1) * OperatorGrowth.STEPS_OF_A_CALL, "a path through a generated list");
        return places;
    }

    private Extent computedAt(String path, BsonValue expression) {
        return expressions.repeated(walk(path)).of(expression);
    }

    /** What is only passed on grows with the lists in it, and no faster. Anything else counts in full. */
    private Extent leanOf(BsonValue expression) {
        ExpressionGrowth trial = expressions.repeated(Amount.ZERO);
        if (expression instanceof BsonDocument object && !Bson.isOperator(object)) {
            Map<String, Extent> fields = new HashMap<>();
            object.forEach((name, value) -> fields.put(name, leanOf(value)));
            return Extent.object(fields);
        }
        return (lean != null && expression.isString() ? trial.on(lean) : trial).of(expression);
    }

    private void write(Map<String, Extent> paths, String maker) {
        regrouping = regrouping.without(paths.keySet());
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

    private void stage(BsonDocument stage) {
        String name = stage.getFirstKey();
        BsonValue body = stage.get(name, stage);
        switch (name) {
            case "$project", "$addFields" -> project(name, body.asDocument());
            case "$replaceWith" -> {
                regrouping = Regrouping.NONE;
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
            case "$bucket", "$bucketAuto" -> bucket(name, body.asDocument());
            case "$setWindowFields", "$fill" -> window(name, body.asDocument());
            case "$densify" -> densify(new DenseRange(body.asDocument()));
            case "$limit" -> rows = rows.atMost(Math.max(1, limitAt(index)));
            case "$sample" -> holdRows(rows.passing(), name);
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

    private void densify(DenseRange range) {
        String name = "$densify";
        String field = range.field();
        if (range.walksToEachDate()) {
            if (range.hasFarBound()) {
                throw budget.refusal(
                        "With $densify, the query could compute for too long. Keep its bounds within the years 0 to 9999.");
            }
            budget.guards.insert(steps, index, List.of(LengthGuard.limitDates(field)));
        }
        // It sorts its input, and its own numbers are not stored ones.
        holdRows(rows.passing(), name);
        regrouping = Regrouping.NONE;
        become(row().replacing(field, row().at(field).or(Extent.SCALAR)), name);
        double added = range.addedTo(rows.passing());
        double allowed = budget.computedLength().made();
        if (added <= allowed) {
            rows = rows.plus(RowCount.exactly(added));
        } else if (budget.countsDenseRows()) {
            // Counting them holds them all, but only once.
            holdRows(rows.passing() + added, name);
            rows = RowCount.exactly(rows.gathered() + allowed);
            guardAfter(LengthGuard.limitRows((long) rows.gathered()));
        } else {
            rows = rows.plus(new RowCount(allowed, added, true));
        }
        budget.requireRows(rows, name);
    }

    private void unwind(BsonDocument options) {
        String path = options.getString("path").getValue().substring(1);
        Extent list = row().at(path);
        rows = regrouping.lists().contains(path)
                ? regrouping.rows()
                : budget.requireRows(rows.times(Math.max(1, list.length().made())), "$unwind");
        regrouping = Regrouping.NONE;
        become(row().replacing(path, list.unwound()), "$unwind");
    }

    private void bucket(String name, BsonDocument options) {
        BsonValue value = options.get("groupBy", Bson.ZERO);
        BsonDocument key;
        if (name.equals("$bucketAuto")) {
            holdRows(rows.passing(), name);
            key = Bson.doc("min", value).append("max", value);
        } else {
            // The value only chooses among constants.
            BsonValue boundary = Bson.call("$first", options.get("boundaries", Bson.ZERO));
            key = Bson.cond(value, boundary, options.get("default", Bson.ZERO));
        }
        group(name, key, options.getDocument("output", new BsonDocument()));
    }

    private void group(String name, BsonValue key, BsonDocument outputs) {
        Extent id = expressions.of(key);
        Map<String, Extent> fields = new HashMap<>(Map.of(Bson.ID, name.equals("$group") ? id : id.totals()));
        Map<String, Extent> leanFields = new HashMap<>(fields);
        double groups = key.isNull() ? 1 : rows.passing();
        double held = groups * (id.size().made() + GROUP_BYTES);
        Set<String> lists = new HashSet<>();
        for (String field : outputs.keySet()) {
            if (field.equals(Bson.ID)) {
                continue;
            }
            BsonDocument call = outputs.getDocument(field);
            AccumulatorGrowth accumulator = new AccumulatorGrowth(call, expressions);
            Extent value = accumulator.result(most -> gathered(this, field, most));
            double bytes = groups * value.size().made();
            Extent leanValue = value;
            if (call.containsKey("$push") || call.containsKey("$addToSet")) {
                lists.add(field);
                Extent item = leanOf(call.get(call.getFirstKey(), call)).asPart();
                leanValue = Extent.array(Extent.STORED_LENGTH, item);
                value = sharedOut(this, field, value, item);
                bytes = Math.max(
                        value.size().made(), rows.passing() * item.size().made());
            } else if (!value.width().isZero() && !accumulator.picksOneRow()) {
                // Each row goes to one group only.
                bytes = rows.passing() * (accumulator.argumentBytes() + accumulator.sortKeyBytes());
            } else {
                bytes += groups * accumulator.sortKeyBytes();
            }
            held += bytes;
            fields.put(field, value);
            leanFields.put(field, leanValue);
        }
        budget.hold(held, name);
        regrouping = new Regrouping(lists, rows);
        become(Extent.object(fields), name);
        if (key.isNull()) {
            // Its lists count anew when they are unwound.
            oneRowIsLeft();
        } else if (rows.gathered() > 1) {
            lean = Extent.object(leanFields);
        }
    }

    /** A list of the source's rows, whose own lists cannot all be full at once. */
    private Extent sharedOut(PipelineGrowth source, String path, Extent list, Extent leanItem) {
        Amount total = list.length().times(leanItem.size()).plus(list.item().size());
        if (source.lean == null || total.made() * 2 > list.size().made()) {
            return list;
        }
        if (source.rows.needsGuard()) {
            long bytes = (long) total.assumed() / BYTES_FOR_ONE_OF_BSON;
            guardAfter(List.of(LengthGuard.limitGatheredBytes(path, bytes, (long) source.rows.gathered())));
        }
        return Extent.opaqueList(total, list.length(), list.item());
    }

    private void window(String name, BsonDocument options) {
        holdRows(rows.passing(), name);
        budget.hold(
                rows.passing()
                        * expressions
                                .of(options.get("partitionBy", Bson.ZERO))
                                .size()
                                .made(),
                name);
        Map<String, Extent> fields = new HashMap<>();
        options.getDocument("output").forEach((path, output) -> {
            BsonDocument call = output.asDocument();
            if (name.equals("$fill")) {
                fields.put(path, row().at(path).or(computedAt(path, call.get("value", Bson.ZERO))));
            } else {
                AccumulatorGrowth function = new AccumulatorGrowth(call, expressions);
                fields.put(path, function.result(most -> gathered(this, path, most)));
                // A function keeps its argument for each row of its window.
                budget.hold(Math.min(rows.passing(), function.windowRows()) * function.argumentBytes(), name);
            }
        });
        write(fields, name);
    }

    /** How many rows of the source one field of this pipeline can gather, if it takes no more than {@code most}. */
    private Amount gathered(PipelineGrowth source, String path, double most) {
        if (source.rows.needsGuard() && most > source.rows.gathered()) {
            guardAfter(List.of(LengthGuard.limitGathered(path, (long) source.rows.gathered())));
        }
        return Extent.STORED_LENGTH.plus(source.rows.gathered() - 1).atMost(most);
    }

    /** All that another pipeline gives, as one list. */
    private Extent results(PipelineGrowth source, String path, String maker) {
        Extent list = Extent.array(
                gathered(source, path, Double.POSITIVE_INFINITY), source.row().asPart());
        Extent item = Objects.requireNonNullElse(source.lean, source.row()).asPart();
        // A $lookup keeps them in its cache as well.
        budget.hold(
                source.rows.passing() * item.size().made() + source.row().size().made(), maker);
        return sharedOut(source, path, list, item);
    }

    private void join(Stage.Join join) {
        BsonDocument options = join.options();
        ExpressionGrowth inside = expressions
                .binding(options.getDocument("let", new BsonDocument()))
                .on(Extent.STORED_ROW);
        double runs = join.name().equals("$lookup") ? outerRows * rows.passing() : outerRows;
        PipelineGrowth inner = new PipelineGrowth(join.read().stages, inside, runs).follow();
        if (join.name().equals("$lookup")) {
            String as = options.getString("as").getValue();
            write(Map.of(as, results(inner, as, join.name())), join.name());
        } else {
            // Each branch may read the same stored row again.
            rows = budget.requireRows(rows.plus(inner.rows), join.name());
            regrouping = Regrouping.NONE;
            become(row().or(inner.row()), join.name());
        }
    }

    private void facet(Stage.Facet facet) {
        Map<String, Extent> fields = new HashMap<>();
        facet.branches().forEach((name, branch) -> {
            PipelineGrowth inner = new PipelineGrowth(branch, expressions, outerRows);
            inner.rows = rows;
            inner.regrouping = regrouping;
            inner.lean = lean;
            inner.follow();
            fields.put(name, results(inner, name, "$facet"));
        });
        become(Extent.object(fields), "$facet");
        oneRowIsLeft();
    }
}

package dev.porthole.promise;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Generates the stages that look at many rows at once: groups, buckets, windows and gap filling. */
record Summaries(Flow flow, Draft draft, Dice dice) {
    private static final List<String> ID = List.of("_id");

    void add() {
        switch (dice.below(14)) {
            case 0 -> count();
            case 1 -> sortByCount();
            case 2 -> bucket();
            case 3 -> bucketAuto();
            case 4, 5, 6 -> sortField().ifPresent(this::window);
            case 7 -> sortField().filter(field -> draft.supports(5.3)).ifPresent(this::fill);
            case 8 -> densify();
            default -> group();
        }
    }

    private void count() {
        String name = draft.nameFor(Kind.INT);
        flow.scatter("{$count: '" + name + "'}", Shape.EMPTY.with(Field.computed(name, Kind.INT)), List.of(name));
        flow.ordered = true;
    }

    private void sortByCount() {
        flow.expressions().reference(Kind.ANY).ifPresent(value -> {
            Shape next = Shape.EMPTY.with(Field.computed("_id", Kind.ANY)).with(Field.computed("count", Kind.INT));
            flow.scatter("{$sortByCount: " + value + "}", next, List.of());
            flow.sortedBy = flow.stages.size();
        });
    }

    private void group() {
        if (dice.percent(40)) {
            flow.sort(dice.percent(80));
        }
        Expressions expressions = flow.expressions();
        Kind kind = dice.of(Kind.INT, Kind.TEXT, Kind.BOOL, Kind.DATE, Kind.ANY, Kind.ANY, Kind.OBJECT);
        Shape next = Shape.EMPTY.with(Field.computed("_id", kind));
        String id;
        if (kind == Kind.OBJECT) {
            id = "{left: " + expressions.of(Kind.TEXT) + ", right: " + expressions.computed(Kind.INT) + "}";
            next = next.with(Field.computed("_id.left", Kind.TEXT)).with(Field.computed("_id.right", Kind.INT));
        } else {
            id = dice.percent(15)
                    ? "null"
                    : dice.percent(60) ? expressions.reference(kind).orElse("null") : expressions.of(kind);
        }
        Outputs outputs = accumulators(dice.below(3), flow.ordered);
        String stage = "{$group: {_id: " + id + (outputs.fields.isEmpty() ? "" : ", " + outputs.text()) + "}}";
        // Beneath an untidy parent any field can be an array, as can one that a query strays to, and keys that are
        // arrays can tie in a sort.
        boolean mayTie = kind == Kind.ANY
                || draft.verdict == Query.Verdict.DOUBTFUL
                || (kind != Kind.OBJECT && id.matches(".*'\\$(f\\d|\\w+\\.).*"));
        flow.scatter(stage, next.plus(outputs.fields), mayTie ? List.of() : ID);
    }

    private void bucket() {
        Outputs outputs = accumulators(dice.below(3), flow.ordered);
        String groupBy = flow.expressions().fill("{$ifNull: [<number>, -1]}", 1);
        buckets("$bucket: {groupBy: " + groupBy + ", boundaries: [0, 2, 4], default: 'other'", outputs, Kind.ANY);
    }

    private void bucketAuto() {
        Outputs outputs = accumulators(dice.below(3), false);
        String groupBy = flow.expressions()
                .fill("<[{$ifNull: [<int>, 0]}|{$add: [1, {$abs: <int!>}]}, granularity: 'POWERSOF2']>", 0);
        buckets("$bucketAuto: {buckets: 3, groupBy: " + groupBy, outputs, Kind.OBJECT);
        flow.shape = flow.shape.with(Field.computed("_id.min", Kind.NUMBER));
    }

    private void buckets(String head, Outputs outputs, Kind id) {
        boolean counts = outputs.fields.isEmpty();
        Shape next = Shape.EMPTY
                .with(Field.computed("_id", id))
                .plus(counts ? List.of(Field.computed("count", Kind.INT)) : outputs.fields);
        flow.scatter("{" + head + (counts ? "" : ", output: {" + outputs.text() + "}") + "}}", next, ID);
        flow.ordered = true;
    }

    private record Outputs(List<Field> fields, List<String> entries) {
        String text() {
            return String.join(", ", entries);
        }
    }

    private Outputs accumulators(int count, boolean ordered) {
        Outputs outputs = new Outputs(new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < count; i++) {
            Operator operator = draft.operator(Operator.ACCUMULATORS, row -> true);
            String name = draft.fresh(operator.result() == Kind.SET ? Canonical.SET : "f");
            if (operator.dependsOnOrder() && !ordered) {
                if (operator.template().startsWith("{$push")) {
                    name = draft.fresh(Canonical.BAG);
                } else {
                    draft.leaveOpen();
                }
            }
            outputs.fields.add(Field.computed(name, operator.result()));
            outputs.entries.add(name + ": " + written(operator));
        }
        return outputs;
    }

    private String written(Operator operator) {
        String template = operator.template();
        if (template.contains("<order>")) {
            List<String> paths = flow.sortPaths();
            boolean total = !flow.key.isEmpty() && (paths.isEmpty() || dice.percent(80));
            if (!total) {
                draft.leaveOpen();
            }
            template =
                    paths.isEmpty() && !total ? "{$max: null}" : template.replace("<order>", flow.sortOf(paths, total));
        }
        // An accumulator would read an array as a list of arguments.
        return flow.expressions()
                .fill(template, dice.below(2))
                .replaceFirst("^(\\{\\$(?!covariance)\\w+: )(\\[.*])}$", "$1{\\$concatArrays: [$2]}}");
    }

    private Optional<Field> sortField() {
        boolean byKey = flow.key.size() == 1 && dice.percent(65);
        return draft.field(
                flow.shape,
                field -> field.sortable()
                        && flow.shape.isScalar(field)
                        && (byKey
                                ? flow.key.contains(field.path())
                                : field.kind().fits(Kind.NUMBER) || field.kind() == Kind.DATE));
    }

    private void window(Field sort) {
        boolean own = dice.percent(45);
        boolean measurable = sort.kind().fits(Kind.NUMBER) || sort.kind() == Kind.DATE;
        Operator operator = own
                ? draft.operator(
                        Operator.WINDOWS, row -> measurable || !row.template().matches(".*(<unit>|linearFill).*"))
                : draft.operator(Operator.ACCUMULATORS, row -> !row.template().contains("$mergeObjects"));
        String unit = sort.kind() == Kind.DATE ? ", unit: 'day'" : "";
        String output =
                written(new Operator(operator.result(), 0, operator.template().replace("<unit>", unit)));
        if (output.contains("$shift") && output.contains("$literal") && !draft.supports(6.0)) {
            // MongoDB 5.0.3 evaluates the text of a $literal there.
            return;
        }
        String frame = own
                ? ""
                : dice.of(
                        "",
                        "documents: ['unbounded', 'current']",
                        "documents: [-1, 1]",
                        measurable ? "range: [-2, 0]" + unit : "");
        if (!frame.isEmpty()) {
            output = output.substring(0, output.length() - 1) + ", window: {" + frame + "}}";
        }
        if ((operator.dependsOnOrder() || frame.startsWith("documents")) && !flow.key.equals(List.of(sort.path()))) {
            draft.leaveOpen();
        }

        String name = draft.fresh(operator.result() == Kind.SET ? Canonical.SET : "f");
        String partition =
                dice.percent(50) ? "partitionBy: " + flow.expressions().of(Kind.TEXT) + ", " : "";
        flow.scatter(
                "{$setWindowFields: {" + partition + "sortBy: {" + sort.key() + ": "
                        + (frame.startsWith("range") ? "1" : dice.of("1", "-1")) + "}, output: {" + name + ": " + output
                        + "}}}",
                flow.shape.with(Field.computed(name, operator.result())),
                flow.key);
    }

    private Optional<Field> scalar(Kind kind, Field other) {
        return draft.field(flow.shape, field -> flow.shape.valueOf(field) == kind && !flow.key.contains(field.path()))
                .filter(field -> !field.overlaps(other.path()));
    }

    private void fill(Field sort) {
        scalar(Kind.INT, sort).ifPresent(target -> {
            boolean byValue = dice.percent(35);
            String how = byValue
                    ? "value: " + flow.expressions().of(Kind.INT)
                    : dice.of("method: 'locf'", "method: 'linear'");
            if (!byValue && !flow.key.equals(List.of(sort.path()))) {
                draft.leaveOpen();
            }
            String partition = scalar(Kind.TEXT, sort)
                    .map(field -> dice.of(
                            "",
                            "partitionBy: " + field.reference() + ", ",
                            "partitionByFields: [" + field.key() + "], "))
                    .orElse("");
            String order = byValue ? "" : partition + "sortBy: {" + sort.key() + ": 1}, ";
            flow.scatter(
                    "{$fill: {" + order + "output: {" + target.key() + ": {" + how + "}}}}",
                    flow.shape.retyped(target, Kind.NUMBER),
                    flow.key);
        });
    }

    private void densify() {
        // Stored values lie close together, so that few rows are added.
        List<Field> fit = flow.shape.where(field -> field.stored()
                && flow.shape.isScalar(field)
                && (field.kind() == Kind.INT || field.kind() == Kind.DATE));
        if (fit.isEmpty() || !draft.supports(5.1)) {
            return;
        }
        Field field = dice.pick(fit);
        String partition = scalar(Kind.BOOL, field)
                .map(other -> dice.maybe(50, "partitionByFields: [" + other.key() + "], "))
                .orElse("");
        String bounds = partition.isEmpty() ? "'full'" : dice.of("'full'", "'partition'");
        String range = field.kind() == Kind.DATE
                ? "step: 2, unit: 'week', bounds: " + bounds
                : "step: 3, bounds: " + dice.of(bounds, "[0, 9]");
        // MongoDB 8.0 drops a $sort by the partition that follows at once, and the mirror's rows are then out of order.
        String fence = partition.isEmpty() ? "" : ", {$redact: '$$KEEP'}";
        flow.scatter(
                "{$densify: {field: " + field.key() + ", " + partition + "range: {" + range + "}}}" + fence,
                flow.shape,
                List.of());
    }
}

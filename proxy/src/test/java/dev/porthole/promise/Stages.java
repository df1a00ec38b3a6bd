package dev.porthole.promise;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Generates pipelines, and the stages that filter and reshape single rows. */
record Stages(Flow flow, Draft draft, Dice dice) {
    Stages(Flow flow) {
        this(flow, flow.draft, flow.draft.dice);
    }

    /** Adds up to {@code most} stages, with joins and facets nested up to {@code depth}. */
    void grow(int most, int depth, boolean noFacet) {
        if (dice.percent(35)) {
            match();
        }
        for (int i = 1 + dice.below(most); i > 0; i--) {
            if (draft.strays(3)) {
                flow.thin(draft.forbidden(
                        "{$out: 'copy'}",
                        "{$merge: 'copy'}",
                        "{$collStats: {}}",
                        "{$indexStats: {}}",
                        "{$project: {k: 0}}",
                        "{$unionWith: 'secrets'}",
                        "{$lookup: {from: 'secrets', pipeline: [], as: 'all'}}",
                        "{$lookup: {from: 'orders', let: {CURRENT: {}}, pipeline: [], as: 'all'}}"));
            }
            if (depth > 0 && dice.percent(24)) {
                new Joins(flow, draft, dice).add(depth - 1, noFacet);
            } else if (dice.percent(30)) {
                new Summaries(flow, draft, dice).add();
            } else {
                add();
            }
        }
    }

    private void add() {
        switch (dice.below(18)) {
            case 0, 1, 2 -> match();
            case 3, 4 -> flow.sort(dice.percent(50));
            case 5, 6 -> cut();
            case 7, 8 -> set();
            case 16 -> copy();
            case 9, 10 -> project();
            case 11, 12 -> draft.field(flow.shape, this::unwindable).ifPresent(this::unwind);
            case 13 -> unset();
            case 14 -> replaceRoot();
            case 15 -> redact();
            default -> {
                if (dice.percent(20)) {
                    flow.thin(draft.random("{$sample: {size: 3}}"));
                }
            }
        }
    }

    void match() {
        flow.thin("{$match: " + flow.filters().filter() + "}");
    }

    private void cut() {
        if (dice.percent(70)) {
            flow.sort(dice.percent(80));
        }
        flow.needsOrder();
        flow.thin(dice.percent(70) ? "{$limit: " + (1 + dice.below(6)) + "}" : "{$skip: " + dice.below(4) + "}");
    }

    private void set() {
        Expressions expressions = flow.expressions();
        Kind kind = expressions.anyKind();
        String name = draft.nameFor(kind);
        List<Field> parents = flow.shape.where(field -> field.isTopLevel()
                && !field.path().equals("_id")
                && !flow.shape.children(field).isEmpty());
        if (kind != Kind.SET && !parents.isEmpty() && dice.percent(15)) {
            name = dice.pick(parents).path() + "." + dice.of("extra", "street", "cost");
        }
        String value = expressions.computed(kind);
        flow.map(
                "{" + dice.of("$set", "$addFields") + ": {'" + name + "': " + value + "}}",
                flow.shape.with(Field.computed(name, kind)));
    }

    /** Gives a field, and all beneath it, a second name. */
    private void copy() {
        Shape shape = flow.shape;
        draft.field(shape, field -> !shape.isInArray(field)).ifPresent(field -> {
            String name = draft.nameFor(field.kind());
            String value = flow.expressions().use(field);
            String other = dice.maybe(30, ", " + draft.fresh("f") + ": {inner: " + value + "}");
            flow.map(
                    "{$set: {" + name + ": " + value + other + "}}",
                    shape.with(name, field.kind(), shape.beneath(field)));
        });
    }

    private void project() {
        Projection projection = projection();
        flow.map("{$project: " + projection.text() + "}", projection.shape());
    }

    record Projection(String text, Shape shape) {}

    Projection projection() {
        Shape shape = flow.shape;
        if (dice.percent(4) && shape.without("_id").fields().size() > 0) {
            return new Projection("{_id: 0}", shape.without("_id"));
        }
        List<String> entries = new ArrayList<>();
        List<String> kept = new ArrayList<>();
        for (int i = dice.below(5); i > 0; i--) {
            Optional<Field> pick = draft.field(shape, field -> !field.isUnder("_id"));
            pick.filter(field -> kept.stream().noneMatch(field::overlaps)).ifPresent(field -> {
                kept.add(field.path());
                String flag = dice.of("1", "1", "true");
                boolean nested = field.path().split("\\.").length == 2 && dice.percent(20);
                String root = field.path().split("\\.")[0];
                if (nested
                        && kept.stream()
                                        .filter(path -> Field.covers(root, path))
                                        .count()
                                == 1) {
                    entries.add(root + ": {" + field.name() + ": " + flag + "}");
                    kept.add(root + "#");
                } else if (kept.contains(root + "#")) {
                    kept.remove(field.path());
                } else {
                    entries.add(field.key() + ": " + flag);
                }
            });
        }
        boolean computes = entries.isEmpty() || dice.percent(50);
        if (!kept.contains("_id")) {
            if (dice.percent(40)) {
                entries.add("_id: " + dice.of("0", "false"));
            } else {
                kept.add("_id");
            }
        }
        Shape next = new Shape(shape.where(field -> kept.stream().anyMatch(field::overlaps)));
        if (computes) {
            Expressions expressions = flow.expressions();
            Kind kind = expressions.anyKind();
            String name = draft.fresh(kind == Kind.SET ? Canonical.SET : "f");
            entries.add(name + ": " + expressions.computed(kind));
            next = next.with(Field.computed(name, kind));
        }
        return new Projection("{" + String.join(", ", entries) + "}", next);
    }

    private boolean unwindable(Field field) {
        return (field.kind().isArray() || field.kind() == Kind.ANY) && !flow.shape.isInArray(field);
    }

    void unwind(Field field) {
        Shape next = flow.shape.retyped(field, field.kind().element());
        boolean bag = flow.shape.isBag(field);
        boolean ordered = flow.ordered && !bag;
        List<String> key = List.of();
        String stage = field.reference();
        if (dice.percent(50)) {
            String options = dice.maybe(60, ", preserveNullAndEmptyArrays: " + dice.of("true", "true", "false"));
            if (!bag && dice.percent(50)) {
                String index = draft.fresh("f");
                options += ", includeArrayIndex: '" + index + "'";
                next = next.with(Field.computed(index, Kind.INT));
                key = flow.key.isEmpty()
                        ? key
                        : Stream.concat(flow.key.stream(), Stream.of(index)).toList();
            }
            stage = "{path: " + stage + options + "}";
        }
        flow.scatter("{$unwind: " + stage + "}", next, key);
        flow.ordered = ordered;
    }

    private void unset() {
        Shape shape = flow.shape;
        draft.field(shape, field -> !field.isUnder("_id") && shape.fields().size() > 8)
                .ifPresent(field -> flow.map(
                        "{$unset: " + dice.of(field.key(), "[" + field.key() + "]") + "}",
                        shape.without(field.path())));
    }

    private void replaceRoot() {
        Shape shape = flow.shape;
        Expressions expressions = flow.expressions();
        List<Field> objects = shape.where(field ->
                shape.valueOf(field) == Kind.OBJECT && !shape.children(field).isEmpty());
        String root;
        Shape next;
        if (objects.isEmpty() || dice.percent(30)) {
            root = "{left: " + expressions.of(Kind.INT) + ", right: " + expressions.of(Kind.ANY) + "}";
            next = Shape.EMPTY.with(Field.computed("left", Kind.INT)).with(Field.computed("right", Kind.ANY));
        } else {
            Field object = dice.pick(objects);
            next = shape.beneath(object);
            root = dice.of("{$ifNull: [X, {}]}", "{$mergeObjects: [{}, X]}", "X")
                    .replace("X", object.reference());
        }
        flow.key = List.of();
        flow.map(dice.percent(50) ? "{$replaceWith: " + root + "}" : "{$replaceRoot: {newRoot: " + root + "}}", next);
    }

    private void redact() {
        String keep = dice.of("'$$KEEP'", "'$$DESCEND'");
        flow.thin("{$redact: {$cond: [" + flow.expressions().of(Kind.BOOL) + ", " + keep + ", '$$PRUNE']}}");
    }
}

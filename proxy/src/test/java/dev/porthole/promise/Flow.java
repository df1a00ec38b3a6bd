package dev.porthole.promise;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A pipeline while it is generated, with what is known of the rows that leave its last stage. */
final class Flow {
    final Draft draft;
    final List<Field> variables;
    final List<String> stages = new ArrayList<>();
    Shape shape;

    /** Scalar fields that together tell all rows apart; empty when there are none. */
    List<String> key;

    /** Whether the query fixes the order of all rows. */
    boolean ordered;

    /** How many stages lead up to a {@code $sort} whose rows and order still stand, or zero. */
    int sortedBy;

    Flow(Draft draft, Shape shape, List<String> key, List<Field> variables) {
        this.draft = draft;
        this.shape = shape;
        this.key = key;
        this.variables = variables;
    }

    static Flow reading(Draft draft, View view, List<Field> variables) {
        draft.reads(view);
        Shape shape = view.shape();
        List<String> key = shape.where(field -> List.of("_id", "k").contains(field.path()) && field.sortable()).stream()
                .map(Field::path)
                .limit(1)
                .toList();
        return new Flow(draft, shape, key, variables);
    }

    Expressions expressions() {
        return new Expressions(draft, shape, variables);
    }

    Filters filters() {
        return new Filters(draft, shape, variables);
    }

    /** Adds a stage that keeps each row in its place. */
    void map(String stage, Shape next) {
        stages.add(stage);
        if (!key.stream().allMatch(path -> next.has(path) && !stage.contains("'" + path + "': {"))) {
            key = List.of();
        }
        shape = next;
    }

    /** Adds a stage that drops rows and keeps the order of the rest. */
    void thin(String stage) {
        stages.add(stage);
        sortedBy = 0;
    }

    /** Adds a stage after which MongoDB promises no order. */
    void scatter(String stage, Shape next, List<String> nextKey) {
        thin(stage);
        shape = next;
        key = nextKey;
        ordered = false;
    }

    void needsOrder() {
        if (!ordered) {
            draft.leaveOpen();
        }
    }

    /** A sort over {@code paths}, ended with the key when it is to be total. */
    String sortOf(List<String> paths, boolean total) {
        List<String> all = new ArrayList<>(paths);
        if (total) {
            all.addAll(key);
        }
        return all.stream()
                .distinct()
                .map(path -> "'" + path + "': " + draft.dice.of("1", "-1"))
                .collect(Collectors.joining(", ", "{", "}"));
    }

    /** One or two sortable paths, or none when there is none. */
    List<String> sortPaths() {
        List<String> paths = new ArrayList<>();
        for (int i = draft.dice.of(1, 1, 2); i > 0; i--) {
            boolean scalar = !paths.isEmpty() || draft.dice.percent(60);
            draft.field(shape, field -> field.sortable() && !shape.isBag(field) && (!scalar || shape.isScalar(field)))
                    .filter(field -> paths.stream().noneMatch(field::overlaps))
                    .filter(field -> field.isTopLevel() || draft.survivesNestedSort())
                    .ifPresent(field -> paths.add(sortedBy(field)));
        }
        return paths;
    }

    /** MongoDB counts an array's scalars as null keys or passes over them, as its plan projects late or early. */
    private String sortedBy(Field field) {
        if (!field.isTopLevel() && draft.views.stream().anyMatch(view -> view.showsScalarsAround(field.name()))) {
            draft.leaveOpen();
        }
        return field.path();
    }

    void sort(boolean total) {
        List<String> paths = sortPaths();
        if (!paths.isEmpty()) {
            stages.add("{$sort: " + sortOf(paths, total) + "}");
            ordered = !key.isEmpty() && (total || paths.containsAll(key));
            sortedBy = stages.size();
        }
    }

    /** The name for an array of these rows, which tells the comparison whether its order counts. */
    String arrayName() {
        return ordered ? draft.nameFor(Kind.DOCUMENTS) : draft.fresh(Canonical.BAG);
    }

    String text() {
        return "[" + String.join(", ", stages) + "]";
    }
}

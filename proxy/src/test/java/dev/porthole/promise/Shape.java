package dev.porthole.promise;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The fields that are there at one stage, parents included. */
record Shape(List<Field> fields) {
    static final Shape EMPTY = new Shape(List.of());

    List<Field> where(Predicate<Field> test) {
        return fields.stream().filter(test).toList();
    }

    boolean has(String path) {
        return fields.stream().anyMatch(field -> field.path().equals(path));
    }

    List<Field> children(Field parent) {
        return where(field -> field.path().equals(parent.path() + "." + field.name()));
    }

    boolean isInArray(Field field) {
        return fields.stream().anyMatch(parent -> parent.kind().isArray() && field.isUnder(parent.path()));
    }

    /** What a {@code $path} to the field yields. */
    Kind valueOf(Field field) {
        return isInArray(field) ? field.kind().array() : field.kind();
    }

    boolean isScalar(Field field) {
        return valueOf(field).isScalar();
    }

    /** Whether its value holds, or is drawn from, an array whose name has the prefix. */
    private boolean touches(Field field, String prefix) {
        return fields.stream()
                .anyMatch(other ->
                        other.kind() != Kind.OBJECT && other.name().startsWith(prefix) && other.overlaps(field.path()));
    }

    /** Whether its value depends on an order of rows that the query left open. */
    boolean isBag(Field field) {
        return touches(field, Canonical.BAG);
    }

    /** Whether two runs on the same data can give it different values. */
    boolean isUnstable(Field field) {
        return touches(field, Canonical.SET)
                || fields.stream().anyMatch(other -> other.kind() == Kind.INEXACT && other.overlaps(field.path()));
    }

    Shape without(String path) {
        return new Shape(where(field -> !Field.covers(path, field.path())));
    }

    Shape with(Field added) {
        return without(added.path()).plus(List.of(added));
    }

    /** With {@code inner} beneath {@code path}, as a join or a facet puts it there. */
    Shape with(String path, Kind kind, Shape inner) {
        return with(Field.computed(path, kind))
                .plus(inner.fields.stream()
                        .map(field -> Field.computed(path + "." + field.path(), field.kind()))
                        .toList());
    }

    Shape plus(List<Field> added) {
        return new Shape(Stream.concat(fields.stream(), added.stream()).toList());
    }

    Shape retyped(Field changed, Kind kind) {
        return new Shape(fields.stream()
                .map(field -> field.path().equals(changed.path()) ? field.holding(kind) : field)
                .toList());
    }

    /** The fields beneath {@code parent}, named from there. */
    Shape beneath(Field parent) {
        int cut = parent.path().length() + 1;
        return new Shape(where(field -> field.isUnder(parent.path())).stream()
                .map(field -> new Field(
                        field.path().substring(cut), field.kind(), field.matchable(), field.sortable(), false, false))
                .toList());
    }
}

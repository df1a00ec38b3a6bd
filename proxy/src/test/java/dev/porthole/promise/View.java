package dev.porthole.promise;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * The model of what the caller may see of one collection.
 *
 * @param untidy the chance, in percent, that a stored parent is not the object or list that it should be
 */
record View(
        String name,
        List<String> readable,
        List<String> filterable,
        List<String> sortable,
        Set<String> typed,
        Map<String, MaskModel> masks,
        List<RowScope> scopes,
        int untidy,
        Storage storage,
        boolean collated) {
    /** Blind to case. */
    static final String COLLATION = "{locale: 'en', strength: 2}";

    String collationOption() {
        return collated ? ", collation: " + COLLATION : "";
    }

    static boolean anyCovers(Iterable<String> parents, String path) {
        for (String parent : parents) {
            if (Field.covers(parent, path)) {
                return true;
            }
        }
        return false;
    }

    boolean isScoped() {
        return !scopes.isEmpty();
    }

    boolean isReadable(String path) {
        return anyCovers(readable, path);
    }

    boolean isPartlyReadable(String path) {
        return readable.stream().anyMatch(child -> child.startsWith(path + "."));
    }

    boolean showsAsStored(String path) {
        return isReadable(path)
                && masks.keySet().stream()
                        .noneMatch(masked -> Field.covers(masked, path) || Field.covers(path, masked));
    }

    /** Whether a nested field of this name can lie in an array that has visible scalars too. */
    boolean showsScalarsAround(String name) {
        return untidy > 0
                && Schema.SHAPE.where(field -> field.name().equals(name) && !field.isTopLevel()).stream()
                        .map(field -> field.path().substring(0, field.path().lastIndexOf('.')))
                        .anyMatch(this::isReadable);
    }

    Shape shape() {
        return new Shape(Schema.FIELDS.stream()
                .filter(field -> isReadable(field.path()) || isPartlyReadable(field.path()))
                .filter(field -> masks.keySet().stream().noneMatch(field::isUnder))
                .map(field -> new Field(
                        field.path(),
                        masks.containsKey(field.path())
                                ? masks.get(field.path()).kindOf(field)
                                : field.kind(),
                        anyCovers(filterable, field.path()),
                        anyCovers(sortable, field.path()),
                        showsAsStored(field.path()),
                        typed.contains(field.path())))
                .toList());
    }

    BsonDocument show(BsonDocument stored) {
        BsonDocument shown = showFields(stored, "");
        if (storage != Storage.TIME_SERIES) {
            return shown;
        }
        // A time series keeps no order of fields, and gets the policy's.
        BsonDocument ordered = new BsonDocument();
        readable.stream()
                .map(path -> path.split("\\.")[0])
                .filter(shown::containsKey)
                .forEach(name -> ordered.put(name, shown.get(name)));
        return ordered;
    }

    private BsonDocument showFields(BsonDocument stored, String prefix) {
        BsonDocument shown = new BsonDocument();
        stored.forEach((name, value) -> show(value, prefix + name).ifPresent(seen -> shown.put(name, seen)));
        return shown;
    }

    private Optional<BsonValue> show(BsonValue value, String path) {
        if (masks.containsKey(path)) {
            return Optional.of(masks.get(path).apply(value));
        }
        if (!isReadable(path) && !isPartlyReadable(path)) {
            return Optional.empty();
        }
        if (value.isDocument()) {
            return Optional.of(showFields(value.asDocument(), path + "."));
        }
        if (value.isArray()) {
            return Optional.of(new BsonArray(value.asArray().stream()
                    .flatMap(element -> show(element, path).stream())
                    .toList()));
        }
        // A scalar in the place of a partly readable parent is none of the listed paths.
        return isReadable(path) ? Optional.of(value) : Optional.empty();
    }
}

package dev.porthole.guard;

import dev.porthole.command.Bounds;
import dev.porthole.command.Bounds.Exposure;
import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.FieldType;
import dev.porthole.command.Namespace;
import dev.porthole.policy.CollectionRules;
import dev.porthole.policy.Mask;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** One role's rules for one collection, with all that can be worked out before a call. */
final class Source {
    /** The source as one caller sees it. */
    record Scoped(Source source, Map<String, ?> claims, BsonDocument scope, Exposure exposure) {
        Scoped underCollation() {
            return source.bind(claims, true);
        }

        Scoped changed(UnaryOperator<BsonDocument> change) {
            BsonDocument changed = change.apply(scope);
            return isSameObject(changed, scope) ? this : source.scopedBy(claims, changed);
        }
    }

    final CollectionRules rules;
    final Shape shape;
    final Set<String> readable;
    final Set<String> filterable;
    final Set<String> sortable;
    final RawBsonDocument projection;

    /** Whether a readable path has something hidden or masked beside it, under the same parent. */
    final boolean hasParts;

    /** Whether the scope can fail on a document, which may be one that it hides. */
    final boolean scopeMayThrow;

    private final Map<String, List<String>> readableByRoot = new HashMap<>();
    private final RawBsonDocument masks;
    private final RawBsonDocument graphMasks;
    private volatile @Nullable Scoped last;

    Source(CollectionRules rules) {
        this.rules = rules;
        this.readable = new LinkedHashSet<>(rules.readable());
        this.filterable = Set.copyOf(rules.filterable());
        this.sortable = Set.copyOf(rules.sortable());
        for (String path : readable) {
            readableByRoot
                    .computeIfAbsent(FieldPaths.root(path), root -> new ArrayList<>())
                    .add(path);
        }
        List<String> named = new ArrayList<>(readable);
        named.addAll(rules.masks().keySet());
        named.addAll(rules.fieldTypes().keySet());
        this.shape = shapeOf("", named);
        this.hasParts = shape.fields().values().stream().anyMatch(field -> !field.isWhole());
        this.scopeMayThrow = ScopeCheck.mayThrow(rules.scope().outline());
        this.projection = Bson.raw(projectionOf(readable));
        this.masks = Bson.raw(Masks.stage(rules.masks(), ""));
        this.graphMasks = Bson.raw(Masks.stage(rules.masks(), Bounds.GRAPH_RESULT + "."));
    }

    Namespace namespace() {
        return rules.namespace();
    }

    Scoped bind(Map<String, ?> claims, boolean collated) {
        BsonDocument scope = rules.scope().bind(claims, collated);
        Scoped known = last;
        if (known != null && isSameObject(known.scope, scope)) {
            return known;
        }

        Scoped bound = scopedBy(claims, scope);
        last = bound;
        return bound;
    }

    private Scoped scopedBy(Map<String, ?> claims, BsonDocument scope) {
        return new Scoped(
                this,
                claims,
                scope,
                new Exposure(Bson.raw(scope), readable, rules.masks().keySet(), masks, graphMasks));
    }

    @SuppressWarnings("ReferenceEquality") // Equal documents can differ in key order, which matters to MongoDB.
    private static boolean isSameObject(BsonDocument a, BsonDocument b) {
        return a == b;
    }

    /** The readable paths at, above or beneath any of these. */
    Set<String> readableAround(Collection<String> paths) {
        Set<String> found = new LinkedHashSet<>();
        for (String path : paths) {
            if (readable.contains(path)) {
                // No readable path lies beneath another.
                found.add(path);
                continue;
            }
            List<String> kin = readableByRoot.getOrDefault(FieldPaths.root(path), List.of());
            // A path that only another collection or an earlier stage supplies still depends on its stored parents.
            boolean onlyParents = !FieldPaths.overlaps(kin, path);
            for (String candidate : kin) {
                if (onlyParents || FieldPaths.covers(candidate, path) || FieldPaths.covers(path, candidate)) {
                    found.add(candidate);
                }
            }
        }
        return found;
    }

    /** What an inclusion of these paths leaves of the readable fields. */
    Set<String> readableWithin(Collection<String> paths) {
        Set<String> found = new LinkedHashSet<>();
        for (String path : paths) {
            found.addAll(FieldPaths.covered(readable, path) ? List.of(path) : readableAround(List.of(path)));
        }
        return found;
    }

    /** Whether a caller sees the stored value of this path, all of it. */
    boolean showsWhole(String path) {
        return FieldPaths.covered(readable, path) && !isMasked(path);
    }

    boolean isMasked(String path) {
        return FieldPaths.overlaps(rules.masks().keySet(), path);
    }

    static BsonDocument projectionOf(Collection<String> paths) {
        BsonDocument projection = new BsonDocument();
        if (!FieldPaths.overlaps(paths, Bson.ID)) {
            projection.put(Bson.ID, Bson.ZERO);
        }
        paths.forEach(path -> projection.put(path, Bson.ONE));
        return projection;
    }

    private Shape shapeOf(String path, List<String> beneath) {
        if (rules.masks().containsKey(path)) {
            Mask mask = rules.masks().get(path);
            return Shape.stored(Map.of(), false, false, mask instanceof Mask.Year ? FieldType.INT : null);
        }
        int start = path.isEmpty() ? 0 : path.length() + 1;
        Map<String, List<String>> byChild = new LinkedHashMap<>();
        for (String other : beneath) {
            if (other.length() > start) {
                byChild.computeIfAbsent(FieldPaths.root(other.substring(start)), name -> new ArrayList<>())
                        .add(other);
            }
        }
        Map<String, Shape> fields = new LinkedHashMap<>();
        byChild.forEach((name, paths) -> fields.put(name, shapeOf(start == 0 ? name : path + "." + name, paths)));
        FieldType type = rules.fieldTypes().get(path);
        return Shape.stored(fields, FieldPaths.covered(readable, path), showsWhole(path), type);
    }
}

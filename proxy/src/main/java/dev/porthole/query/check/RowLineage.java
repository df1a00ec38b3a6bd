package dev.porthole.query.check;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.query.CollectionRead;
import dev.porthole.query.Stage.Identity;
import dev.porthole.view.CollectionView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The documents between two stages: their shape, and how far they are still those of the collection. */
final class RowLineage {

    private final @Nullable CollectionRead read;
    private final Set<String> computed = new HashSet<>();
    private final Set<String> parentsOfComputed = new HashSet<>();
    private final Set<String> alteredRoots = new HashSet<>();
    /** The joined streams whose documents are in this one, by their field. What is asked of those is asked of them. */
    private final Map<String, RowLineage> joined = new LinkedHashMap<>();

    /** The fields that are copies of whole, top-level stored fields, with the names of those. */
    private final Map<String, String> copies = new HashMap<>();

    private Shape shape;
    private Identity identity;
    private boolean replaced;
    private boolean narrowed;
    private boolean rowwise = true;

    RowLineage(CollectionRead read, Shape stored) {
        this.read = read;
        this.shape = stored;
        this.identity = read.view().showsWhole(Bson.ID) ? Identity.ID : Identity.CONTENT;
    }

    /** Documents of any shape, of which anything may be asked. */
    RowLineage() {
        this.read = null;
        this.shape = Shape.ANY;
        this.identity = Identity.CONTENT;
    }

    /** The start of one branch of a {@code $facet}. */
    RowLineage(RowLineage trunk) {
        this.read = trunk.read;
        this.shape = trunk.shape;
        this.identity = trunk.identity;
        this.replaced = trunk.replaced;
        this.narrowed = trunk.narrowed;
        this.rowwise = false;
        joined.putAll(trunk.joined);
        computed.addAll(trunk.computed);
        parentsOfComputed.addAll(trunk.parentsOfComputed);
    }

    Shape shape() {
        return shape;
    }

    Identity identity() {
        return identity;
    }

    /** The collection whose field this path still is, if it is one. */
    @Nullable
    CollectionView origin(String path) {
        boolean isComputed = replaced || FieldPaths.covered(computed, path) || parentsOfComputed.contains(path);
        return read == null || isComputed ? null : read.view();
    }

    /** Whether asking about this path here is the same as asking the stored document. */
    boolean isAsStored(String path) {
        return rowwise && origin(path) != null && !alteredRoots.contains(FieldPaths.root(path));
    }

    /** The stored field that this one is still a copy of. */
    @Nullable
    String original(String field) {
        return rowwise ? copies.get(field) : null;
    }

    void noteCopies(Map<String, String> originals) {
        copies.putAll(originals);
    }

    boolean isRowwise() {
        return rowwise;
    }

    void uses(String path) {
        if (read != null && !narrowed) {
            read.uses(path);
        }
        joined.forEach((field, inner) -> {
            if (FieldPaths.covers(path, field)) {
                inner.usesEverything();
            } else if (FieldPaths.covers(field, path)) {
                inner.uses(path.substring(field.length() + 1));
            }
        });
    }

    void usesEverything() {
        if (read != null && !narrowed) {
            read.usesEverything();
        }
        joined.values().forEach(RowLineage::usesEverything);
    }

    void join(String field, RowLineage inner) {
        write(Map.of(field, inner.shape.many()));
        joined.put(field, inner);
    }

    /** Unwinding joined documents needs none of their fields. */
    boolean isJoined(String field) {
        return joined.containsKey(field) && field.indexOf('.') < 0;
    }

    void write(Map<String, Shape> paths) {
        for (String path : paths.keySet()) {
            joined.remove(path);
            computed.add(path);
            for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
                parentsOfComputed.add(path.substring(0, dot));
            }
            alter(path);
            if (path.indexOf('.') >= 0) {
                // What writing to a dotted path does depends on the arrays above it.
                uses(FieldPaths.root(path));
            }
        }
        shape = shape.with(paths);
    }

    void remove(List<String> paths) {
        for (String path : paths) {
            joined.remove(path);
            alter(path);
        }
        shape = shape.without(paths);
    }

    /** The work of copying what is known of the documents, as a stage or a branch of {@code $facet} does. */
    long weight() {
        return (shape.fields().size() + computed.size() + parentsOfComputed.size()) / 2L;
    }

    void alter(String path) {
        String root = FieldPaths.root(path);
        alteredRoots.add(root);
        copies.remove(root);
        if (root.equals(Bson.ID)) {
            identity = Identity.CONTENT;
        }
    }

    /** Only these fields go on. */
    void narrow(Shape kept) {
        shape = kept;
        narrowed = true;
        joined.clear();
    }

    /** New documents take the place of the old. */
    void replace(Shape made, Identity madeIdentity) {
        narrow(made);
        identity = madeIdentity;
        replaced = true;
        rowwise = false;
    }

    /** Documents of another shape join the stream. */
    void include(Shape other) {
        computed.addAll(other.fields().keySet());
        replaced |= other.isOpen();
        shape = shape.or(other);
        multiply();
        endRowwise();
    }

    /** One document may have become several. */
    void multiply() {
        identity = Identity.CONTENT;
    }

    /** A document's fate now depends on the others, so no later filter may be moved ahead of here. */
    void endRowwise() {
        rowwise = false;
    }
}

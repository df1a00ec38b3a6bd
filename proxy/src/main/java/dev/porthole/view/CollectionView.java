package dev.porthole.view;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.Namespace;
import dev.porthole.hazard.Harmless;
import dev.porthole.hazard.PartlyVisible;
import dev.porthole.policy.CollectionRules;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** One role's view of one collection, with all that can be worked out before a call. */
public final class CollectionView {
    public final CollectionRules rules;
    public final Set<String> readable;
    public final RawBsonDocument projection;
    public final PartlyVisible parts;

    /** The stage that replaces the masked values of a document. */
    public final RawBsonDocument masks;

    /** The stage that replaces them in the documents that a {@code $graphLookup} has found. */
    public final RawBsonDocument graphMasks;

    /** Whether the scope can fail on a document, which may be one that it hides. */
    public final boolean scopeMayThrow;

    /** Where every {@code $graphLookup} puts its stored documents, for the next stage to project. */
    public static final String GRAPH_RESULT = "found";

    private final Map<String, List<String>> readableByRoot;
    private volatile @Nullable CallerView last;

    public CollectionView(CollectionRules rules) {
        this.rules = rules;
        this.readable = Collections.unmodifiableSet(new LinkedHashSet<>(rules.readable()));
        this.readableByRoot = readable.stream().collect(Collectors.groupingBy(FieldPaths::root));
        this.projection = Bson.raw(projectionOf(readable));
        this.parts = PartlyVisible.above(Stream.concat(readable.stream(), rules.masks().keySet().stream())
                .toList());
        this.masks = Bson.raw(Masks.stage(rules.masks(), ""));
        this.graphMasks = Bson.raw(Masks.stage(rules.masks(), GRAPH_RESULT + "."));
        this.scopeMayThrow = Harmless.mayThrow(rules.scope().outline());
    }

    public Namespace namespace() {
        return rules.namespace();
    }

    /** Fills in the claims. Only a command that compares text by its bytes may take them as not collated. */
    public CallerView bind(Map<String, ?> claims, boolean collated) {
        BsonDocument scope = rules.scope().bind(claims, collated);
        CallerView known = last;
        if (known != null && known.hasScope(scope)) {
            return new CallerView(this, claims, scope, known.encodedScope());
        }
        CallerView bound = new CallerView(this, claims, scope, Bson.raw(scope));
        last = bound;
        return bound;
    }

    /** The readable paths at or beneath a top-level field. */
    public List<String> readableBeneath(String root) {
        return readableByRoot.getOrDefault(root, List.of());
    }

    /** Whether a caller sees the stored value of this path, all of it. */
    public boolean showsWhole(String path) {
        return FieldPaths.covered(readable, path) && !isMasked(path);
    }

    public boolean isMasked(String path) {
        return FieldPaths.overlaps(rules.masks().keySet(), path);
    }

    /** A hidden {@code _id} may be a name or an address. An ObjectId tells no more than the order of insertion. */
    public boolean mayRankById() {
        return showsWhole(Bson.ID) || rules.idIsObjectId();
    }

    public static BsonDocument projectionOf(Collection<String> paths) {
        BsonDocument projection = new BsonDocument();
        if (!FieldPaths.overlaps(paths, Bson.ID)) {
            projection.put(Bson.ID, Bson.ZERO);
        }
        paths.forEach(path -> projection.put(path, Bson.ONE));
        return projection;
    }
}

package dev.porthole.gate;

import static dev.porthole.gate.Encoded.require;

import dev.porthole.command.FieldPaths;
import dev.porthole.command.FilterSyntax;
import dev.porthole.ejson.BsonCursor;
import dev.porthole.view.CollectionView;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** The rules for whatever sees stored documents, up to and including their projection. */
final class StoredRules {
    private static final String ID = "_id";
    private static final String GRAPH_PREFIX = CollectionView.GRAPH_RESULT + ".";
    private static final Set<String> WHOLE_DOCUMENT = Set.of("$$ROOT", "$$CURRENT");
    private static final Set<String> NAME_FIELDS_WITHOUT_PATH =
            Set.of("$getField", "$top", "$topN", "$bottom", "$bottomN");

    final Exposure exposure;
    private final CollectionView view;
    private final @Nullable BsonDocument hint;
    private final List<String> scoutedKeys;
    private boolean fetches;
    private BsonDocument conditions = new BsonDocument();
    private List<String> sortKeys = List.of();

    /** For a joined read, which can take no hint. */
    StoredRules(Exposure exposure) {
        this(exposure, null, List.of());
    }

    StoredRules(Exposure exposure, @Nullable BsonDocument hint, List<String> scoutedKeys) {
        this.exposure = exposure;
        this.view = exposure.view();
        this.hint = hint;
        this.scoutedKeys = scoutedKeys;
    }

    /** The filter is the scope, or {@code {$and: [scope, conditions]}}. */
    void verifyScopedFilter(BsonCursor filter) {
        RawBsonDocument scope = exposure.caller().encodedScope();
        if (exposure.caller().scope().isEmpty()) {
            verifyConditions(filter);
        } else if (!Encoded.isSame(filter, scope)) {
            BsonCursor and = Encoded.document(filter);
            require(and.next() && and.name().equals("$and"), "scope missing");
            BsonCursor both = Encoded.array(Encoded.only(filter));
            require(both.next() && Encoded.isSame(both, scope) && both.next() && !both.hasNext(), "scope missing");
            verifyConditions(both);
        }
    }

    private void verifyConditions(BsonCursor filter) {
        verifyFilter(filter, "");
        conditions = Encoded.decoded(filter).asDocument();
        fetches = conditions.remove(MissingFields.FETCH.getFirstKey()) != null;
        Barrier.verifyBesideScope(conditions, exposure);
    }

    /** Once the filter is verified. */
    void verifyMissingFields(List<String> paths, Stream<String> stages) {
        require(
                fetches || !MissingFields.mayShow(exposure, conditions, paths, stages),
                "a read that may take a missing field for null");
    }

    /** Once the filter and the sort are verified: whether the rows come in an order that nothing hidden decides. */
    boolean settlesOrder() {
        require(
                hint == null || exposure.allowsHint(hint, conditions, !sortKeys.isEmpty()),
                "a hint that may rank by a hidden key");
        require(!isScout() || sortKeys.equals(scoutedKeys), "a scout in another order");
        return hint != null
                || isScout()
                || (exposure.hasStoredIds() && (sortKeys.contains(ID) || FilterSyntax.pins(conditions, ID)));
    }

    boolean followsHint() {
        return Exposure.namesAnIndex(hint);
    }

    boolean isScout() {
        return !scoutedKeys.isEmpty();
    }

    /** Tells whether the {@code foreignField} lies beneath a partly readable parent. */
    boolean verifyJoinedPath(String path) {
        verifyPath(path);
        require(
                !exposure.faults().misjudgesBuckets() && !exposure.faults().affectPath(path),
                "a filter that a scan may answer wrongly");
        return view.parts.isAtOrBeneathOne(path);
    }

    void verifyFilter(BsonCursor filter, String prefix) {
        for (BsonCursor clause = Encoded.document(filter); clause.next(); ) {
            String name = clause.name();
            switch (name) {
                case "$and", "$or", "$nor" -> {
                    for (BsonCursor branches = Encoded.array(clause); branches.next(); ) {
                        verifyFilter(branches, prefix);
                    }
                }
                case "$expr" -> verifyExpression(clause);
                case "$comment", "$alwaysTrue", "$alwaysFalse" -> {}
                default -> verifyCondition(clause, prefix + name);
            }
        }
    }

    /** A partly readable array can be searched for readable fields, and no more. */
    private void verifyCondition(BsonCursor condition, String path) {
        if (!isReadable(path) && !isFetch(condition, path)) {
            require(condition.type() == BsonType.DOCUMENT, "unreadable path");
            require(view.readable.stream().anyMatch(other -> sharesBranch(other, path)), "unreadable path");
            require(!FieldPaths.covered(view.rules.masks().keySet(), path), "unreadable path");
            BsonCursor operator = Encoded.only(condition);
            require(operator.name().equals("$elemMatch"), "unreadable path");
            verifyFilter(operator, path + ".");
        }
    }

    private static boolean isFetch(BsonCursor condition, String path) {
        return MissingFields.FETCH.containsKey(path)
                && Encoded.decoded(condition).equals(MissingFields.FETCH.get(path));
    }

    private static boolean sharesBranch(String readable, String path) {
        return FieldPaths.covers(path, readable) || FieldPaths.covers(readable, path);
    }

    void verifyExpression(BsonCursor expression) {
        if (expression.type() == BsonType.STRING) {
            String text = expression.string();
            if (text.startsWith("$$")) {
                require(!WHOLE_DOCUMENT.contains(FieldPaths.root(text)), "unreadable path");
            } else if (text.startsWith("$")) {
                verifyPath(text.substring(1));
            }
        } else if (expression.type() == BsonType.DOCUMENT || expression.type() == BsonType.ARRAY) {
            for (BsonCursor part = expression.open(); part.next(); ) {
                String name = part.name();
                require(!NAME_FIELDS_WITHOUT_PATH.contains(name), "unreadable path");
                if (!name.equals("$literal")) {
                    verifyExpression(part);
                }
            }
        }
    }

    void verifySort(BsonCursor sort) {
        sortKeys = new ArrayList<>();
        for (BsonCursor key = Encoded.document(sort); key.next(); ) {
            String path = key.name();
            // A sort key counts the array elements that the projection drops.
            require(
                    path.equals(ID) ? view.mayRankById() : isReadable(path) && !view.parts.isAtOrBeneathOne(path),
                    "unreadable path");
            sortKeys.add(path);
        }
    }

    void verifyPath(String path) {
        require(isReadable(path), "unreadable path");
    }

    /** Requires a non-empty inclusion of readable paths, and gives them. */
    List<String> verifyProjection(BsonCursor projection) {
        List<String> included = new ArrayList<>();
        boolean namesId = false;
        for (BsonCursor field = Encoded.document(projection); field.next(); ) {
            String path = field.name();
            namesId |= FieldPaths.covers(ID, path);
            if (isInclusion(field, path)) {
                require(FieldPaths.covered(view.readable, path), "unreadable path");
                included.add(path);
            }
        }
        // Either of these makes MongoDB return more than is listed.
        require(!included.isEmpty(), "projection includes nothing");
        require(namesId, "projection leaves _id to its default");
        return included;
    }

    /** The same for the documents that a {@code $graphLookup} found. What lies beside them was projected before. Tells whether they need masks. */
    boolean verifyGraphProjection(BsonCursor projection, String depthField) {
        boolean includes = false;
        boolean needsMasks = false;
        for (BsonCursor field = Encoded.document(projection); field.next(); ) {
            String path = field.name();
            boolean included = isInclusion(field, path);
            includes |= included;
            require(!path.equals(CollectionView.GRAPH_RESULT), "unreadable path");
            if (included && path.startsWith(GRAPH_PREFIX) && !path.equals(GRAPH_PREFIX + depthField)) {
                needsMasks |= verifyIncluded(path.substring(GRAPH_PREFIX.length()));
            }
        }
        require(includes, "projection includes nothing");
        return needsMasks;
    }

    private static boolean isInclusion(BsonCursor field, String path) {
        long flag = Encoded.integer(field);
        require(flag == 1 || (flag == 0 && path.equals(ID)), "exclusion projection");
        return flag == 1;
    }

    private boolean verifyIncluded(String path) {
        require(FieldPaths.covered(view.readable, path), "unreadable path");
        return FieldPaths.overlaps(view.rules.masks().keySet(), path);
    }

    private boolean isReadable(String path) {
        if (!FieldPaths.covered(view.readable, path)
                || FieldPaths.overlaps(view.rules.masks().keySet(), path)) {
            return false;
        }
        // "cards.0.number" reaches what "cards.number" masks.
        return !(FieldPaths.overlaps(view.rules.masks().keySet(), FieldPaths.root(path))
                && FieldPaths.hasPosition(path));
    }
}

package dev.porthole.gate;

import static dev.porthole.gate.Encoded.require;

import dev.porthole.command.Bounds;
import dev.porthole.command.Bounds.Exposure;
import dev.porthole.command.FieldPaths;
import dev.porthole.ejson.BsonCursor;
import java.util.Set;
import org.bson.BsonType;

/** The rules for whatever sees stored documents, up to and including their projection. */
final class StoredRules {
    private static final String ID = "_id";
    private static final String GRAPH_PREFIX = Bounds.GRAPH_RESULT + ".";
    private static final Set<String> WHOLE_DOCUMENT = Set.of("$$ROOT", "$$CURRENT");
    private static final Set<String> NAME_FIELDS_WITHOUT_PATH =
            Set.of("$getField", "$top", "$topN", "$bottom", "$bottomN");

    private final Exposure exposure;

    StoredRules(Exposure exposure) {
        this.exposure = exposure;
    }

    /** The filter is the scope, or {@code {$and: [scope, ...]}}. */
    void verifyScopedFilter(BsonCursor filter) {
        if (Encoded.isEmpty(exposure.scope())) {
            verifyFilter(filter, "");
        } else if (!Encoded.isSame(filter, exposure.scope())) {
            BsonCursor and = Encoded.document(filter);
            require(and.next() && and.name().equals("$and"), "scope missing");
            BsonCursor conditions = Encoded.array(Encoded.only(filter));
            require(conditions.next() && Encoded.isSame(conditions, exposure.scope()), "scope missing");
            while (conditions.next()) {
                verifyFilter(conditions, "");
            }
        }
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
        if (!isReadable(path)) {
            require(condition.type() == BsonType.DOCUMENT, "unreadable path");
            require(exposure.readable().stream().anyMatch(other -> sharesBranch(other, path)), "unreadable path");
            require(!FieldPaths.covered(exposure.masked(), path), "unreadable path");
            BsonCursor operator = Encoded.only(condition);
            require(operator.name().equals("$elemMatch"), "unreadable path");
            verifyFilter(operator, path + ".");
        }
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
        for (BsonCursor key = Encoded.document(sort); key.next(); ) {
            String path = key.name();
            require(path.equals(ID) || isReadable(path), "unreadable path");
        }
    }

    void verifyPath(String path) {
        require(isReadable(path), "unreadable path");
    }

    /** Requires a non-empty inclusion of readable paths, and tells whether it lets a value through that needs a mask. */
    boolean verifyProjection(BsonCursor projection) {
        boolean includes = false;
        boolean namesId = false;
        boolean needsMasks = false;
        for (BsonCursor field = Encoded.document(projection); field.next(); ) {
            String path = field.name();
            namesId |= FieldPaths.covers(ID, path);
            if (isInclusion(field, path)) {
                needsMasks |= verifyIncluded(path);
                includes = true;
            }
        }
        // Either of these makes MongoDB return more than is listed.
        require(includes, "projection includes nothing");
        require(namesId, "projection leaves _id to its default");
        return needsMasks;
    }

    /** The same for the documents that a {@code $graphLookup} found. What lies beside them was projected before. */
    boolean verifyGraphProjection(BsonCursor projection, String depthField) {
        boolean includes = false;
        boolean needsMasks = false;
        for (BsonCursor field = Encoded.document(projection); field.next(); ) {
            String path = field.name();
            boolean included = isInclusion(field, path);
            includes |= included;
            require(!path.equals(Bounds.GRAPH_RESULT), "unreadable path");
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
        require(FieldPaths.covered(exposure.readable(), path), "unreadable path");
        return FieldPaths.overlaps(exposure.masked(), path);
    }

    private boolean isReadable(String path) {
        if (!FieldPaths.covered(exposure.readable(), path) || FieldPaths.overlaps(exposure.masked(), path)) {
            return false;
        }
        // "cards.0.number" reaches what "cards.number" masks.
        return !(FieldPaths.overlaps(exposure.masked(), FieldPaths.root(path)) && FieldPaths.hasPosition(path));
    }
}

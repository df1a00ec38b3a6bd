package dev.porthole.cli.authoring;

import dev.porthole.command.FieldPaths;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The reply of {@code listIndexes}. A key of an index is of use only to a query that can name the keys before it. */
record Indexes(List<BsonDocument> specifications) {
    private static final BsonString HASHED = new BsonString("hashed");
    private static final String WILDCARD = "$**";

    boolean filter(String path, Predicate<String> nameable) {
        return serve(path, nameable, true);
    }

    boolean sort(String path, Predicate<String> nameable) {
        return serve(path, nameable, false);
    }

    /** Whether an index has a key beneath the path, or a geospatial one on it. */
    boolean reachInto(String path) {
        return specifications.stream()
                .flatMap(index -> index.getDocument("key").entrySet().stream())
                .anyMatch(key -> FieldPaths.isBeneath(key.getKey(), path)
                        || (key.getKey().equals(path)
                                && key.getValue().isString()
                                && !key.getValue().equals(HASHED)));
    }

    private boolean serve(String path, Predicate<String> nameable, boolean equalityWillDo) {
        for (BsonDocument index : specifications) {
            if (BsonBoolean.TRUE.equals(index.get("hidden"))) {
                continue;
            }
            for (Map.Entry<String, BsonValue> key : index.getDocument("key").entrySet()) {
                boolean suits = key.getValue().isNumber()
                        || (equalityWillDo && key.getValue().equals(HASHED));
                if (suits
                        && (key.getKey().equals(path)
                                || (equalityWillDo && wildcardCovers(index, key.getKey(), path)))) {
                    return true;
                }
                if (!nameable.test(key.getKey())) {
                    break;
                }
            }
        }
        return false;
    }

    private static boolean wildcardCovers(BsonDocument index, String key, String path) {
        if (!key.endsWith(WILDCARD) || !(path + ".").startsWith(key.substring(0, key.length() - WILDCARD.length()))) {
            return false;
        }
        BsonDocument projection = index.getDocument("wildcardProjection", new BsonDocument());
        boolean includes = projection.entrySet().stream()
                .anyMatch(entry -> !entry.getKey().equals("_id") && isTruthy(entry.getValue()));
        return FieldPaths.covered(projection.keySet(), path) == includes;
    }

    private static boolean isTruthy(BsonValue value) {
        return value.isNumber() ? value.asNumber().intValue() != 0 : !BsonBoolean.FALSE.equals(value);
    }
}

package dev.porthole.catalog;

import java.util.List;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * One index.
 *
 * @param searchable whether the planner can use it for any value of its first key
 * @param complete whether it lists every document, in the order of the collection's own comparisons, and its keys name
 *     no other index
 * @param sparse whether it leaves out some documents
 */
public record Index(BsonDocument keys, List<String> paths, boolean searchable, boolean complete, boolean sparse) {
    /** @param listed the rows of {@code listIndexes} */
    static Index of(BsonDocument index, List<BsonDocument> listed, @Nullable BsonDocument collation) {
        BsonDocument keys = index.getDocument("key");
        boolean partial = index.containsKey("partialFilterExpression");
        boolean searchable = !flag(index, "hidden")
                && !partial
                && CollectionFacts.collationOf(index).equals(collation);
        boolean sparse = partial
                || flag(index, "sparse")
                || keys.entrySet().stream()
                        .anyMatch(key ->
                                !key.getValue().isNumber() || key.getKey().endsWith("$**"));
        boolean isAlone = listed.stream()
                        .filter(other -> isSame(keys, other.getDocument("key")))
                        .count()
                == 1;
        return new Index(keys, List.copyOf(keys.keySet()), searchable, searchable && !sparse && isAlone, sparse);
    }

    public boolean isWildcard() {
        return paths.stream().anyMatch(path -> path.endsWith("$**"));
    }

    public boolean hasKeys(BsonDocument pattern) {
        return isSame(keys, pattern);
    }

    /** Documents are equal whatever the order of their keys. */
    private static boolean isSame(BsonDocument keys, BsonDocument others) {
        return keys.equals(others) && List.copyOf(keys.keySet()).equals(List.copyOf(others.keySet()));
    }

    private static boolean flag(BsonDocument index, String name) {
        return !index.get(name, BsonBoolean.FALSE).equals(BsonBoolean.FALSE)
                && !(index.isNumber(name) && index.getNumber(name).doubleValue() == 0);
    }
}

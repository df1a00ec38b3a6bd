package dev.porthole.command;

import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Shorthand for writing filters, expressions and stages. */
public final class Bson {
    public static final String ID = "_id";
    /** The fields of a DBRef, which start as operators do. */
    public static final Set<String> DB_REF = Set.of("$ref", "$id", "$db");

    public static final BsonInt32 ZERO = new BsonInt32(0);
    public static final BsonInt32 ONE = new BsonInt32(1);
    public static final BsonString REMOVE = new BsonString("$$REMOVE");

    /** The operators of a filter that take a list of filters. */
    public static final Set<String> LOGICAL = Set.of("$and", "$or", "$nor");

    private static final BsonDocumentCodec CODEC = new BsonDocumentCodec();

    private Bson() {}

    public static BsonDocument doc(String key, BsonValue value) {
        return new BsonDocument(key, value);
    }

    public static BsonString text(String value) {
        return new BsonString(value);
    }

    public static BsonArray list(BsonValue... values) {
        return new BsonArray(List.of(values));
    }

    public static BsonDocument call(String operator, BsonValue... arguments) {
        return doc(operator, list(arguments));
    }

    public static BsonDocument cond(BsonValue test, BsonValue then, BsonValue otherwise) {
        return call("$cond", test, then, otherwise);
    }

    public static BsonDocument let(String name, BsonValue value, BsonValue body) {
        return doc("$let", doc("vars", doc(name, value)).append("in", body));
    }

    public static BsonDocument map(BsonValue input, String name, BsonValue body) {
        return doc("$map", doc("input", input).append("as", text(name)).append("in", body));
    }

    public static BsonDocument reduce(BsonValue input, BsonValue initial, BsonValue body) {
        return doc(
                "$reduce", doc("input", input).append("initialValue", initial).append("in", body));
    }

    public static BsonDocument filter(BsonValue input, BsonValue test) {
        return doc("$filter", doc("input", input).append("cond", test));
    }

    public static BsonDocument hasType(BsonValue value, String type) {
        return call("$eq", call("$type", value), text(type));
    }

    public static BsonDocument isArray(BsonValue value) {
        return call("$isArray", value);
    }

    /** A filter that holds where all of these do. */
    public static BsonDocument all(List<BsonDocument> filters) {
        if (filters.size() == 1) {
            return filters.get(0);
        }
        BsonDocument merged = new BsonDocument();
        for (BsonDocument filter : filters) {
            for (var clause : filter.entrySet()) {
                if (merged.put(clause.getKey(), clause.getValue()) != null) {
                    return doc("$and", new BsonArray(filters));
                }
            }
        }
        return merged;
    }

    /** A filter that holds where any of these does. */
    public static BsonDocument any(List<BsonDocument> filters) {
        return filters.size() == 1 ? filters.get(0) : doc("$or", new BsonArray(filters));
    }

    public static boolean isOperator(BsonValue value) {
        return value instanceof BsonDocument document
                && !document.isEmpty()
                && document.getFirstKey().startsWith("$");
    }

    /** At any depth. */
    public static boolean hasKey(BsonValue value, String key) {
        if (value instanceof BsonDocument document) {
            return document.containsKey(key) || document.values().stream().anyMatch(part -> hasKey(part, key));
        }
        return value instanceof BsonArray items && items.stream().anyMatch(item -> hasKey(item, key));
    }

    public static RawBsonDocument raw(BsonDocument document) {
        return new RawBsonDocument(document, CODEC);
    }
}

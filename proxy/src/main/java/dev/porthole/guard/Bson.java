package dev.porthole.guard;

import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Shorthand for writing filters, expressions and stages. */
final class Bson {
    static final String ID = "_id";
    static final BsonInt32 ZERO = new BsonInt32(0);
    static final BsonInt32 ONE = new BsonInt32(1);
    static final BsonString REMOVE = new BsonString("$$REMOVE");

    private static final BsonDocumentCodec CODEC = new BsonDocumentCodec();

    private Bson() {}

    static BsonDocument doc(String key, BsonValue value) {
        return new BsonDocument(key, value);
    }

    static BsonString text(String value) {
        return new BsonString(value);
    }

    static BsonArray list(BsonValue... values) {
        return new BsonArray(List.of(values));
    }

    static BsonDocument call(String operator, BsonValue... arguments) {
        return doc(operator, list(arguments));
    }

    static BsonDocument cond(BsonValue test, BsonValue then, BsonValue otherwise) {
        return call("$cond", test, then, otherwise);
    }

    static BsonDocument let(String name, BsonValue value, BsonValue body) {
        return doc("$let", doc("vars", doc(name, value)).append("in", body));
    }

    static BsonDocument map(BsonValue input, String name, BsonValue body) {
        return doc("$map", doc("input", input).append("as", text(name)).append("in", body));
    }

    static BsonDocument hasType(BsonValue value, String type) {
        return call("$eq", call("$type", value), text(type));
    }

    static BsonDocument isArray(BsonValue value) {
        return call("$isArray", value);
    }

    /** A filter that holds where all of these do. */
    static BsonDocument all(List<BsonDocument> filters) {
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
    static BsonDocument any(List<BsonDocument> filters) {
        return filters.size() == 1 ? filters.get(0) : doc("$or", new BsonArray(filters));
    }

    static boolean isOperator(BsonValue value) {
        return value instanceof BsonDocument document
                && !document.isEmpty()
                && document.getFirstKey().startsWith("$");
    }

    /** At any depth. */
    static boolean hasKey(BsonValue value, String key) {
        if (value instanceof BsonDocument document) {
            return document.containsKey(key) || document.values().stream().anyMatch(part -> hasKey(part, key));
        }
        return value instanceof BsonArray items && items.stream().anyMatch(item -> hasKey(item, key));
    }

    static RawBsonDocument raw(BsonDocument document) {
        return new RawBsonDocument(document, CODEC);
    }
}

package dev.porthole.guard;

import static dev.porthole.guard.Bson.call;
import static dev.porthole.guard.Bson.cond;
import static dev.porthole.guard.Bson.doc;
import static dev.porthole.guard.Bson.text;

import dev.porthole.policy.Mask;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The expressions that mask values inside MongoDB. Each is total: no stored type makes it throw or pass through. */
final class Masks {
    private static final BsonString STARS = text("****");
    private static final BsonInt32 FOUR = new BsonInt32(4);

    private Masks() {}

    static BsonDocument stage(Map<String, Mask> masks, String prefix) {
        Map<String, Function<BsonString, BsonValue>> changes = new LinkedHashMap<>();
        masks.forEach((path, mask) -> changes.put(prefix + path, value -> eachElement(mask, value)));
        return PathChanges.stage(changes);
    }

    static boolean mayBeObject(Mask mask) {
        return mask instanceof Mask.Constant constant
                && (constant.value().isDocument() || constant.value().isArray());
    }

    private static BsonValue eachElement(Mask mask, BsonString value) {
        return cond(Bson.isArray(value), Bson.map(value, "item", one(mask, text("$$item"))), one(mask, value));
    }

    private static BsonValue one(Mask mask, BsonString value) {
        BsonValue isText = Bson.hasType(value, "string");
        BsonValue masked;
        if (mask instanceof Mask.Constant constant) {
            masked = doc("$literal", constant.value());
        } else if (mask instanceof Mask.Year) {
            masked = cond(Bson.hasType(value, "date"), doc("$year", value), BsonNull.VALUE);
        } else if (mask instanceof Mask.EmailDomain) {
            masked = cond(isText, domain(value), BsonNull.VALUE);
        } else {
            masked = cond(call("$or", isText, doc("$isNumber", value)), lastFour(value), STARS);
        }
        BsonValue isAbsent = call("$in", doc("$type", value), Bson.list(text("missing"), text("null")));
        return cond(isAbsent, value, masked);
    }

    private static BsonValue domain(BsonString value) {
        BsonValue hasAt = call("$gte", call("$indexOfBytes", value, text("@")), Bson.ZERO);
        return cond(hasAt, doc("$last", call("$split", value, text("@"))), BsonNull.VALUE);
    }

    private static BsonValue lastFour(BsonString value) {
        BsonString chars = text("$$chars");
        BsonValue length = doc("$strLenCP", chars);
        BsonValue tail = call("$substrCP", chars, call("$subtract", length, FOUR), FOUR);
        return Bson.let(
                "chars", doc("$toString", value), cond(call("$gt", length, FOUR), call("$concat", STARS, tail), STARS));
    }
}

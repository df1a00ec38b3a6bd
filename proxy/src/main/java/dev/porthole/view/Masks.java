package dev.porthole.view;

import static dev.porthole.command.Bson.call;
import static dev.porthole.command.Bson.cond;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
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

    /** With fewer, four characters would be more than half of the value. */
    private static final BsonInt32 FEWEST_CHARACTERS = new BsonInt32(8);

    /** A quote, a comment or an escape lets a name hold an {@code @} of its own, so with two the search gives up. */
    private static final String AMBIGUOUS = "^[^\"(\\\\]*+[\"(\\\\][^@]*+@[^@]*+@(*COMMIT)(*FAIL)";

    /** Labels and dots after the first {@code @} that follows a name, up to a top-level domain. It never backtracks. */
    private static final BsonString DOMAIN =
            text(AMBIGUOUS + "|(?<=[^\\s@]@)(?:[\\p{L}\\p{M}\\p{N}-]{1,63}+\\.(?=[\\p{L}\\p{N}])){1,8}+"
                    + "(?:xn--[a-z\\d-]{1,59}+|[\\p{L}\\p{M}]{2,63}+)(?![\\p{N}_@-]|\\p{L}|\\.[\\p{L}\\p{N}])");

    private Masks() {}

    static BsonDocument stage(Map<String, Mask> masks, String prefix) {
        Map<String, Function<BsonString, BsonValue>> changes = new LinkedHashMap<>();
        masks.forEach((path, mask) -> changes.put(prefix + path, value -> eachElement(mask, value)));
        return PathChanges.stage(changes);
    }

    private static BsonValue eachElement(Mask mask, BsonString value) {
        BsonValue each = Bson.map(value, "item", one(mask, text("$$item")));
        return cond(Bson.isArray(value), each, cond(Bson.hasType(value, "missing"), value, one(mask, value)));
    }

    /** For a value that is there. MongoDB parses the expression on every call, so it has no test to spare. */
    private static BsonValue one(Mask mask, BsonString value) {
        if (mask instanceof Mask.Year) {
            return cond(Bson.hasType(value, "date"), doc("$year", value), BsonNull.VALUE);
        } else if (mask instanceof Mask.EmailDomain) {
            return cond(Bson.hasType(value, "string"), domain(value), BsonNull.VALUE);
        }
        BsonValue masked = mask instanceof Mask.Constant constant ? doc("$literal", constant.value()) : lastFour(value);
        return cond(Bson.hasType(value, "null"), BsonNull.VALUE, masked);
    }

    private static BsonValue domain(BsonString value) {
        BsonValue found = doc("$regexFind", doc("input", value).append("regex", DOMAIN));
        return Bson.let("found", found, call("$ifNull", text("$$found.match"), BsonNull.VALUE));
    }

    private static BsonValue lastFour(BsonString value) {
        BsonString chars = text("$$chars");
        BsonValue length = doc("$strLenCP", chars);
        BsonValue tail = call("$substrCP", chars, call("$subtract", length, FOUR), FOUR);
        BsonValue isWritable = call("$or", Bson.hasType(value, "string"), doc("$isNumber", value));
        return Bson.let(
                "chars",
                cond(isWritable, doc("$toString", value), text("")),
                cond(call("$gte", length, FEWEST_CHARACTERS), call("$concat", STARS, tail), STARS));
    }
}

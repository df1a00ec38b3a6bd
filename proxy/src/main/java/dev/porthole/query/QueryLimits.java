package dev.porthole.query;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/** What holds anywhere in a query, whatever stands around it: the stated limits, and the keys that never pass. */
public final class QueryLimits {
    /** MongoDB stops at 200 levels, and the rewrite adds some. */
    static final int MAX_DEPTH = 100;

    /** MongoDB stops at 1,000 in one pipeline, and the rewrite makes up to six of one. */
    public static final int MAX_STAGES = 200;

    public static final int MAX_JOIN_DEPTH = 10;
    static final int MAX_LIST = 50_000;
    static final int MAX_KEYS = 5_000;
    public static final int MAX_PATH_PARTS = 50;

    /** Expressions, each counted by the fields of its result. The check runs on an event loop, and must stay short. */
    public static final long MAX_EFFORT = 1_000_000;

    /** Literals that are compared by way of a computed value. Each adds some 4 kB to the rewritten query. */
    public static final int MAX_CASES = 100;

    /** Comparisons in expressions whose literal has two readings. Each is rewritten to over ten times its size. */
    public static final int MAX_WIDENED = 5_000;

    private static final int EFFORT_OF_A_VALUE = 5;
    private static final int BYTES_PER_EFFORT = 4;

    private static final int MAX_COMMAND_DEPTH = 190;
    /** MongoDB sorts by at most 32 keys, and one more settles ties. */
    public static final int MAX_SORT_KEYS = 31;

    private static final String SCRIPT =
            " runs JavaScript, which is never allowed. Use $expr and expression operators.";
    private static final String WRITE = " writes, and this server only reads. Remove it, and the rows are returned.";
    private static final String PROTOTYPE = " is never allowed as a key. Use another name.";
    private static final Map<String, String> NEVER = Map.of(
            "$where", SCRIPT,
            "$function", SCRIPT,
            "$accumulator", SCRIPT,
            "$code", SCRIPT,
            "$out", WRITE,
            "$merge", WRITE,
            "$meta", " is not available, since it shows more than a document's fields. Name a field instead.",
            "__proto__", PROTOTYPE,
            "constructor", PROTOTYPE,
            "prototype", PROTOTYPE);

    private QueryLimits() {}

    public static boolean isPrototypeKey(String key) {
        return PROTOTYPE.equals(NEVER.get(key));
    }

    public static <T extends BsonValue> T check(T value, Location at) {
        check(value, at, 1);
        return value;
    }

    private static void check(BsonValue value, Location at, int depth) {
        if (value instanceof BsonDocument document) {
            requireRoom(at, depth, document.size(), MAX_KEYS, "An object may have at most %d keys.");
            for (Map.Entry<String, BsonValue> entry : document.entrySet()) {
                String reason = NEVER.get(entry.getKey());
                if (reason != null) {
                    throw new Refusal(at.key(entry.getKey()), quote(entry.getKey()) + reason);
                }
                check(entry.getValue(), at.key(entry.getKey()), depth + 1);
            }
        } else if (value instanceof BsonArray array) {
            requireRoom(at, depth, array.size(), MAX_LIST, "A list may have at most %d items. Split the query.");
            for (int i = 0; i < array.size(); i++) {
                check(array.get(i), at.index(i), depth + 1);
            }
        } else if (value.isJavaScript() || value.isJavaScriptWithScope()) {
            throw new Refusal(at, quote("$code") + SCRIPT);
        }
    }

    public static long effortOfCopy(BsonValue value) {
        long effort = EFFORT_OF_A_VALUE;
        if (value instanceof BsonDocument document) {
            for (Map.Entry<String, BsonValue> entry : document.entrySet()) {
                effort += entry.getKey().length() / BYTES_PER_EFFORT + effortOfCopy(entry.getValue());
            }
        } else if (value instanceof BsonArray items) {
            effort += items.stream().mapToLong(QueryLimits::effortOfCopy).sum();
        }
        return effort + bytesOf(value) / BYTES_PER_EFFORT;
    }

    /** The length of a value that is text or bytes, and otherwise zero. */
    public static int bytesOf(BsonValue value) {
        return switch (value.getBsonType()) {
            case STRING -> value.asString().getValue().length();
            case SYMBOL -> value.asSymbol().getSymbol().length();
            case BINARY -> value.asBinary().getData().length;
            case REGULAR_EXPRESSION ->
                value.asRegularExpression().getPattern().length()
                        + value.asRegularExpression().getOptions().length();
            case DB_POINTER -> value.asDBPointer().getNamespace().length();
            default -> 0;
        };
    }

    /** For the rewritten command, in which readings and slices have added levels. */
    public static void requireSendable(BsonValue command, Location at) {
        if (isDeeperThan(command, MAX_COMMAND_DEPTH)) {
            throw new Refusal(at, "The query is nested too deeply for MongoDB. Flatten it.");
        }
    }

    private static boolean isDeeperThan(BsonValue value, int levels) {
        // The raw parts are the policy's, which has limits of its own.
        if (value instanceof RawBsonDocument || (!value.isDocument() && !value.isArray())) {
            return false;
        }
        for (BsonValue part :
                value instanceof BsonArray array ? array : value.asDocument().values()) {
            if (levels == 0 || isDeeperThan(part, levels - 1)) {
                return true;
            }
        }
        return false;
    }

    private static void requireRoom(Location at, int depth, int size, int most, String tooMany) {
        if (depth > MAX_DEPTH) {
            throw new Refusal(at, "A query may be nested at most " + MAX_DEPTH + " levels deep. Flatten it.");
        }
        if (size > most) {
            throw new Refusal(at, tooMany.replace("%d", Integer.toString(most)));
        }
    }
}

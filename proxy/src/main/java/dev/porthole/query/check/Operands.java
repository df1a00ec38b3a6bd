package dev.porthole.query.check;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.ejson.ExtendedJsonWriter;
import dev.porthole.ejson.TextValues;
import dev.porthole.query.QueryLimits;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Takes an operand as the kind of value it must be, or refuses it and says what is expected. */
public final class Operands {
    /** Exact as a double, and small enough that MongoDB can add a skip to a limit. */
    static final long MAX_COUNT = 1L << 53;

    private Operands() {}

    /** A caller's value as it is written in JSON, cut short. */
    public static String shown(BsonValue value) {
        String wrapped = ExtendedJsonWriter.toJson(Bson.doc("v", value));
        return Names.shorten(wrapped.substring("{\"v\":".length(), wrapped.length() - 1));
    }

    public static BsonDocument document(BsonValue value, Location at, String example) {
        if (value instanceof BsonDocument document) {
            return document;
        }
        throw new Refusal(at, "Expected an object, such as " + example + ", not " + shown(value) + ".");
    }

    static BsonArray array(BsonValue value, Location at, String of) {
        if (value instanceof BsonArray array) {
            return array;
        }
        throw new Refusal(at, "Expected an array of " + of + ", not " + shown(value) + ".");
    }

    static String string(BsonValue value, Location at, String meaning) {
        if (value.isString()) {
            return value.asString().getValue();
        }
        throw new Refusal(at, "Expected " + meaning + " as a string, not " + shown(value) + ".");
    }

    /** A whole number, also where it came as text. */
    public static long count(BsonValue value, Location at, long least) {
        BsonValue number = value.isString()
                ? TextValues.decimal(value.asString().getValue().strip())
                : value;
        if (number != null && number.isNumber()) {
            double size = number.asNumber().doubleValue();
            if (size >= least && size == Math.rint(size)) {
                return size >= MAX_COUNT ? MAX_COUNT : (long) size;
            }
        }
        throw new Refusal(at, "Expected a whole number, " + least + " or more, not " + shown(value) + ".");
    }

    /** An object that has every required key, and no key that is not listed. */
    static BsonDocument options(
            BsonValue value, Location at, String owner, List<String> required, List<String> optional) {
        if (!(value instanceof BsonDocument options)) {
            throw new Refusal(at, owner + " takes an object with " + keys(required, optional) + ".");
        }
        for (String key : options.keySet()) {
            if (!required.contains(key) && !optional.contains(key)) {
                List<String> known = new ArrayList<>(required);
                known.addAll(optional);
                throw new Refusal(
                        at.key(key),
                        owner + " has no option " + quote(key) + "." + Names.suggest(key, known) + " It takes "
                                + keys(required, optional) + ".");
            }
        }
        for (String key : required) {
            if (!options.containsKey(key)) {
                throw new Refusal(at, owner + " needs " + quote(key) + ". It takes " + keys(required, optional) + ".");
            }
        }
        return options;
    }

    private static String keys(List<String> required, List<String> optional) {
        if (optional.isEmpty()) {
            return required.isEmpty() ? "no options" : String.join(", ", required);
        }
        return (required.isEmpty() ? "" : String.join(", ", required) + " and, ") + "optionally"
                + (required.isEmpty() ? " " : ", ") + String.join(", ", optional);
    }

    static String path(BsonValue value, Location at) {
        return path(string(value, at, "a field name"), at);
    }

    /** A dotted field path, with no leading {@code $}. */
    static String path(String path, Location at) {
        String[] segments = path.split("\\.", -1);
        if (segments.length > QueryLimits.MAX_PATH_PARTS) {
            throw new Refusal(at, "A field path may have at most " + QueryLimits.MAX_PATH_PARTS + " parts.");
        }
        for (int i = 0; i < segments.length; i++) {
            String segment = segments[i];
            if (segment.isEmpty() || segment.indexOf('\0') >= 0) {
                throw new Refusal(at, quote(path) + " is not a field path: write names joined by single dots.");
            }
            if (segment.charAt(0) == '$' && (i == 0 || !Bson.DB_REF.contains(segment))) {
                throw new Refusal(
                        at,
                        quote(path) + " is not a field path: "
                                + (i == 0
                                        ? "write the name here without the $."
                                        : "no part may start with $. To pick elements of an array, use $filter."));
            }
        }
        if (QueryLimits.isPrototypeKey(path)) {
            throw new Refusal(at, "The name " + quote(path) + " is never allowed. Use another.");
        }
        return path;
    }

    /** The name of a new field at the top of a document. */
    static String name(String name, Location at) {
        if (path(name, at).indexOf('.') >= 0) {
            throw new Refusal(at, "The name " + quote(name) + " may not contain a dot here. Use a plain name.");
        }
        return name;
    }
}

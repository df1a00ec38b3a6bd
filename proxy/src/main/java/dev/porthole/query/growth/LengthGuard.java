package dev.porthole.query.growth;

import static dev.porthole.command.Bson.call;
import static dev.porthole.command.Bson.cond;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import dev.porthole.command.ServerError;
import dev.porthole.query.CheckedQuery;
import dev.porthole.query.Stage;
import dev.porthole.query.Stage.Hazard;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Makes a command fail where a list turns out longer than the check allowed for, and says so to the caller. */
public final class LengthGuard {
    private static final int CONVERSION_FAILURE = 241;

    private static final Pattern MARK =
            Pattern.compile("'porthole:(\\$(?:range|densify|reduce|replaceAll)|steps|rows|dates):(\\d{1,9})'");

    private static final String ROWS = "__portholeRows";

    private LengthGuard() {}

    /** Changes the call in place. A {@code $range} can throw anyway, so it already stands behind the barrier. */
    static void limitRange(BsonDocument range, long most) {
        BsonArray arguments = range.getArray("$range");
        BsonString start = text("$$start");
        BsonString end = text("$$end");
        BsonString step = text("$$step");
        BsonDocument variables = doc("start", arguments.get(0))
                .append("end", arguments.get(1))
                .append("step", arguments.size() > 2 ? arguments.get(2) : Bson.ONE);
        // Other arguments are left for $range to reject in its own words.
        BsonValue countable = call(
                "$and",
                doc("$isNumber", start),
                doc("$isNumber", end),
                doc("$isNumber", step),
                call("$ne", step, Bson.ZERO));
        BsonValue tooLong = call("$gt", call("$divide", call("$subtract", end, start), step), new BsonInt64(most));
        BsonValue checkedEnd =
                cond(failIf(cond(countable, tooLong, BsonBoolean.FALSE), "$range", most), Bson.ZERO, end);
        range.clear();
        range.put("$let", doc("vars", variables).append("in", call("$range", start, checkedEnd, step)));
    }

    /** Tests what each step of a fold gives, in place. A {@code $reduce} already stands behind the barrier. */
    static void limitFold(BsonDocument options, long most) {
        options.put("in", counted(options.get("in", Bson.ZERO), "$reduce", most));
    }

    /** Tests the input of a fold, in place. */
    static void limitSteps(BsonDocument options, long most) {
        BsonString input = text("$$counted");
        BsonValue tooLong = call("$gt", cond(Bson.isArray(input), doc("$size", input), Bson.ZERO), new BsonInt64(most));
        BsonValue checked = cond(failIf(tooLong, "steps", most), Bson.ZERO, input);
        options.put("input", Bson.let("counted", options.get("input", Bson.ZERO), checked));
    }

    /** Changes the call in place. It too can throw anyway. */
    static void limitReplacement(BsonDocument call, long most) {
        BsonDocument guarded = counted(doc("$replaceAll", call.getDocument("$replaceAll")), "$replaceAll", most);
        call.clear();
        call.putAll(guarded);
    }

    private static BsonDocument counted(BsonValue expression, String maker, long most) {
        BsonString value = text("$$counted");
        BsonValue length = cond(Bson.hasType(value, "string"), doc("$strLenBytes", value), parts(value));
        BsonValue checked = cond(failIf(call("$gt", length, new BsonInt64(most)), maker, most), Bson.ZERO, value);
        return doc("$let", doc("vars", doc("counted", expression)).append("in", checked));
    }

    private static BsonValue parts(BsonString value) {
        return cond(
                Bson.isArray(value),
                doc("$size", value),
                cond(Bson.hasType(value, "object"), doc("$size", doc("$objectToArray", value)), Bson.ZERO));
    }

    /** A filter that passes every row, unless the field gathers too many of the rows that {@code $densify} made. */
    static Stage limitGathered(String path, long most) {
        return passUnless(call("$gt", parts(text("$" + path)), new BsonInt64(most)), "$densify", most);
    }

    /** The same for rows that lie in lists within the field, and so are told by their bytes. */
    static Stage limitGatheredBytes(String path, long bytes, long most) {
        return passUnless(
                call("$gt", doc("$bsonSize", doc("all", text("$" + path))), new BsonInt64(bytes)), "$densify", most);
    }

    /** Steps that pass every row in its order, unless there are too many. */
    static List<Stage> limitRows(long most) {
        BsonDocument count = doc("$setWindowFields", doc("output", doc(ROWS, doc("$sum", Bson.ONE))));
        return List.of(
                new Stage.Plain(count, Stage.Flow.EACH, Hazard.THROWS),
                passUnless(call("$gt", text("$" + ROWS), new BsonInt64(most)), "rows", most),
                new Stage.Plain(doc("$unset", text(ROWS)), Stage.Flow.EACH, Hazard.THROWS));
    }

    /** A filter that passes every row, unless the field holds a date that a {@code $densify} would take long to reach. */
    static Stage limitDates(String path) {
        BsonString date = text("$" + path);
        BsonValue isFar = call("$or", call("$lt", date, DenseRange.EARLIEST), call("$gt", date, DenseRange.LATEST));
        return passUnless(call("$and", Bson.hasType(date, "date"), isFar), "dates", 0);
    }

    private static Stage passUnless(BsonValue tooLong, String maker, long most) {
        BsonValue passes = call("$not", failIf(tooLong, maker, most));
        return new Stage.Match(List.of(new Stage.Condition(doc("$expr", passes), Hazard.THROWS, false)));
    }

    /** Zero, or an error that quotes the mark. A branch that is a failing constant would fail before any row is read. */
    private static BsonValue failIf(BsonValue test, String maker, long most) {
        return doc("$toInt", cond(test, text("porthole:" + maker + ":" + most), Bson.ZERO));
    }

    /** Null unless the error is about a length. The text of a scope that can throw may be a hidden value's. */
    public static @Nullable String explain(ServerError error, CheckedQuery query) {
        Matcher mark = MARK.matcher(error.text());
        if (error.code() != CONVERSION_FAILURE || query.scopeMayThrow() || !mark.find()) {
            return null;
        }
        String limit = mark.group(1) + " would have more than " + mark.group(2);
        return switch (mark.group(1)) {
            case "steps" ->
                "A $reduce that can nest its $$value deeper at each step would take more than " + mark.group(2)
                        + " steps, which is the most for this query. Collect the values in one list.";
            case "rows" ->
                "$densify would give more than " + mark.group(2)
                        + " rows, which is the most for this query. Narrow its bounds, or take a larger step.";
            case "dates" ->
                "$densify by month, quarter or year met a date outside the years 0 to 9999. Filter such dates out first.";
            case "$replaceAll" -> "A text made by " + limit + " bytes, which is the most for this query.";
            case "$reduce" ->
                "A value made by " + limit + " items, fields or bytes of text, which is the most for this query.";
            default ->
                "A list made by " + limit
                        + " items, which is the most for this query. Narrow its bounds, or take a larger step.";
        };
    }
}

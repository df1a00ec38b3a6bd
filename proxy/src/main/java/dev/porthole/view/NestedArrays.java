package dev.porthole.view;

import static dev.porthole.command.Bson.call;
import static dev.porthole.command.Bson.cond;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import java.util.function.UnaryOperator;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * Changes the objects in a value, however deep in arrays they lie. An expression cannot recurse, so the arrays are
 * flattened a level at a time, the objects are changed, and the levels are put back.
 */
final class NestedArrays {
    /** The variable that holds each object in turn, as the start of a path. */
    static final String OBJECT = "$$inner.";

    /** More than MongoDB lets a document nest. */
    private static final BsonInt32 ANY_DEPTH = new BsonInt32(200);

    private static final BsonString THIS = text("$$this");

    private NestedArrays() {}

    /**
     * @param fields those to set in each object. They are written once, so that a path costs by its length alone.
     * @param eachArray what becomes of each array, once its objects are changed
     */
    static BsonValue change(BsonString value, BsonDocument fields, UnaryOperator<BsonValue> eachArray) {
        BsonString inner = text("$$inner");
        BsonString all = text("$$all");
        BsonValue changed = cond(Bson.hasType(inner, "object"), call("$mergeObjects", inner, fields), inner);
        BsonValue restored = Bson.reduce(
                text("$$flat.levels"), Bson.map(text("$$flat.items"), "inner", changed), regrouped(eachArray));
        BsonValue list = Bson.let("flat", flattened(cond(Bson.isArray(value), value, Bson.list(value))), restored);
        BsonValue result = Bson.let("all", list, cond(Bson.isArray(value), eachArray.apply(all), doc("$first", all)));
        return cond(Bson.hasType(value, "missing"), value, result);
    }

    /** Gives {@code items}, which holds no array, and in {@code levels} each list that led there, the last first. */
    private static BsonValue flattened(BsonValue list) {
        BsonString items = text("$$value.items");
        BsonValue spread = call("$concatArrays", text("$$value"), cond(Bson.isArray(THIS), THIS, Bson.list(THIS)));
        BsonValue flatter = doc("items", Bson.reduce(items, new BsonArray(), spread))
                .append("levels", call("$concatArrays", Bson.list(items), text("$$value.levels")));
        return Bson.reduce(
                call("$range", Bson.ZERO, cond(holdsArray(list), ANY_DEPTH, Bson.ZERO)),
                doc("items", list).append("levels", new BsonArray()),
                cond(holdsArray(items), flatter, text("$$value")));
    }

    private static BsonValue holdsArray(BsonValue list) {
        return call("$anyElementTrue", Bson.map(list, "item", Bson.isArray(text("$$item"))));
    }

    /** Deals the list {@code $$value} out into the shape of the level {@code $$this}. */
    private static BsonValue regrouped(UnaryOperator<BsonValue> eachArray) {
        BsonString at = text("$$value.at");
        BsonString size = text("$$size");
        BsonString list = text("$$list");
        BsonValue taken = cond(
                Bson.isArray(THIS),
                eachArray.apply(cond(size, call("$slice", list, at, size), new BsonArray())),
                call("$arrayElemAt", list, at));
        BsonValue next = doc("at", call("$add", at, size))
                .append("done", call("$concatArrays", text("$$value.done"), Bson.list(taken)));
        BsonValue dealt = Bson.reduce(
                THIS,
                doc("at", Bson.ZERO).append("done", new BsonArray()),
                Bson.let("size", cond(Bson.isArray(THIS), doc("$size", THIS), Bson.ONE), next));
        return Bson.let("list", text("$$value"), Bson.let("dealt", dealt, text("$$dealt.done")));
    }
}

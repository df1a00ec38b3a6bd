package dev.porthole.view;

import static dev.porthole.command.Bson.call;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import java.util.function.Predicate;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * Tests a join by fields again, on the projected document. From 9.0, MongoDB matches null with {@code items.sku} where
 * {@code items} holds a scalar, which a partly readable {@code items} hides.
 *
 * @param variable a name that the caller's query leaves free
 */
public record JoinRecheck(String variable) {
    public static final String VARIABLE = "joinKeys";

    private static final BsonString THIS = text("$$this");
    private static final BsonString VALUES = text("$$values");

    public static JoinRecheck beside(Predicate<String> isTaken) {
        String name = VARIABLE;
        while (isTaken.test(name)) {
            name += "_";
        }
        return new JoinRecheck(name);
    }

    /** Adds the variable to the options of the {@code $lookup}, and gives the filter that its pipeline must start with. */
    public BsonDocument addTo(BsonDocument options) {
        BsonValue local = Bson.let(
                "values",
                valuesAt(options.getString("localField").getValue()),
                call("$concatArrays", Bson.filter(VALUES, call("$not", Bson.isArray(THIS))), elements()));
        BsonDocument variables = options.getDocument("let", new BsonDocument()).clone();
        options.put("let", variables.append(variable, call("$setDifference", local, Bson.list(BsonNull.VALUE))));

        String path = options.getString("foreignField").getValue();
        BsonValue foreign = withElements(valuesAt(path));
        BsonValue sharesAKey = doc("$size", call("$setIntersection", text("$$" + variable), foreign));
        return call("$or", doc(path, BsonNull.VALUE), doc("$expr", sharesAKey));
    }

    /** The list of the values that a join finds at a path, with null for a missing one. */
    private static BsonValue valuesAt(String path) {
        String[] segments = path.split("\\.", -1);
        BsonValue values = Bson.list(text("$" + segments[0]));
        for (int i = 1; i < segments.length; i++) {
            // A number picks one element of an array, and a name passes through it, but not through one within it.
            BsonInt32 position = FieldPaths.position(segments[i]);
            BsonValue inArray = position == null ? BsonNull.VALUE : call("$arrayElemAt", THIS, position);
            values = Bson.map(
                    position == null ? withElements(values) : values,
                    "this",
                    Bson.cond(Bson.isArray(THIS), inArray, text("$$this." + segments[i])));
        }
        return values;
    }

    private static BsonValue withElements(BsonValue list) {
        return Bson.let("values", list, call("$concatArrays", VALUES, elements()));
    }

    /** The elements of the arrays among the values. */
    private static BsonValue elements() {
        return Bson.reduce(
                Bson.filter(VALUES, Bson.isArray(THIS)), new BsonArray(), call("$concatArrays", text("$$value"), THIS));
    }
}

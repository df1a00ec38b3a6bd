package dev.porthole.plan;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.Deployment;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The expression that sorts an array by its whole elements. */
final class SortedArray {
    private static final int WIRE_VERSION_5_2 = 15;

    private SortedArray() {}

    /** Under a collation, elements that differ only in case would tie, but their hashes do not. */
    static BsonValue withoutTies(BsonValue array, Deployment deployment) {
        BsonString each = Bson.text("$$each");
        BsonValue pairs = Bson.map(array, "each", Bson.list(each, doc("$toHashedIndexKey", each)));
        return Bson.map(of(pairs, deployment), "each", doc("$first", each));
    }

    static BsonValue of(BsonValue array, Deployment deployment) {
        if (deployment.wireVersion() >= WIRE_VERSION_5_2) {
            return doc("$sortArray", doc("input", array).append("sortBy", Bson.ONE));
        }
        // Before, a union comes sorted. Each element is paired with its position, so that equal ones stay.
        BsonString all = Bson.text("$$all");
        BsonString at = Bson.text("$$at");
        BsonValue pairs = Bson.map(
                Bson.call("$range", Bson.ZERO, doc("$size", all)),
                "at",
                Bson.list(Bson.call("$arrayElemAt", all, at), at));
        return Bson.let(
                "all", array, Bson.map(Bson.call("$setUnion", pairs), "pair", doc("$first", Bson.text("$$pair"))));
    }
}

package dev.porthole.scope;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Joins and negates conditions in the query language, in the forms that an index can serve. */
final class Filters {
    private static final Map<String, String> NEGATIONS = Map.of("$eq", "$ne", "$in", "$nin");

    private Filters() {}

    /** A filter in which the field passes one of the objects of operators. */
    static BsonDocument on(String key, List<BsonDocument> alternatives) {
        if (alternatives.isEmpty()) {
            return doc(key, doc("$in", new BsonArray()));
        }
        return Bson.any(alternatives.stream()
                .map(operators -> doc(key, isPlainValue(operators) ? operators.get("$eq", operators) : operators))
                .toList());
    }

    private static boolean isPlainValue(BsonDocument operators) {
        BsonValue value = operators.get("$eq");
        return operators.size() == 1 && value != null && !value.isDocument() && !value.isRegularExpression();
    }

    static BsonDocument not(BsonDocument filter) {
        String key = filter.size() == 1 ? filter.getFirstKey() : "$and";
        BsonValue condition = filter.get(key, filter);
        if (key.equals("$or")) {
            return Bson.all(condition.asArray().stream()
                    .map(branch -> not(branch.asDocument()))
                    .toList());
        } else if (key.startsWith("$")) {
            return Bson.call("$nor", filter);
        }
        return doc(key, notOperators(condition instanceof BsonDocument operators ? operators : doc("$eq", condition)));
    }

    static BsonDocument notOperators(BsonDocument operators) {
        String only = operators.size() == 1 ? operators.getFirstKey() : "";
        BsonValue operand = operators.get(only, operators);
        if (only.equals("$not") && operand instanceof BsonDocument negated) {
            return negated;
        }
        String negation = operand.isRegularExpression() ? null : NEGATIONS.get(only);
        return negation == null ? doc("$not", operators) : doc(negation, operand);
    }

    /** Where doubt holds, adds the fields that hold a value of none of these kinds. An array in an array is one. */
    static List<BsonDocument> orForeign(List<BsonDocument> alternatives, EnumSet<Kind> kinds, Doubt doubt) {
        if (doubt == Doubt.FAILS || kinds.isEmpty()) {
            return alternatives;
        }
        List<BsonDocument> all = new ArrayList<>(alternatives);
        all.add(doc("$type", Kind.typeNames(EnumSet.complementOf(kinds))));
        all.add(doc("$elemMatch", doc("$type", Bson.text("array"))));
        return all;
    }

    static List<BsonDocument> orForeignElement(List<BsonDocument> alternatives, Set<Kind> kinds, Doubt doubt) {
        if (doubt == Doubt.FAILS || kinds.isEmpty()) {
            return alternatives;
        }
        List<BsonDocument> all = new ArrayList<>(alternatives);
        all.add(doc("$not", doc("$type", Kind.typeNames(kinds, "null"))));
        return all;
    }

    /** The alternatives for an element that passes one alternative from each of these lists. */
    static List<BsonDocument> allOnElement(List<List<BsonDocument>> lists, Doubt doubt) {
        List<BsonDocument> joined = List.of(lists.isEmpty() ? doc("$exists", BsonBoolean.TRUE) : new BsonDocument());
        for (List<BsonDocument> alternatives : lists) {
            List<BsonDocument> longer = new ArrayList<>();
            for (BsonDocument before : joined) {
                for (BsonDocument operators : alternatives) {
                    BsonDocument both = both(before, operators);
                    if (both != null || doubt == Doubt.HOLDS) {
                        longer.add(both == null ? before : both);
                    }
                }
            }
            joined = longer.stream().distinct().toList();
        }
        return joined;
    }

    /** An object holds each operator once, so a second goes under two negations. Null if each has a negation already. */
    private static @Nullable BsonDocument both(BsonDocument one, BsonDocument other) {
        BsonDocument outer = (other.containsKey("$not") ? other : one).clone();
        BsonDocument inner = (other.containsKey("$not") ? one : other).clone();
        if (inner.containsKey("$not")) {
            return null;
        }
        if (Collections.disjoint(outer.keySet(), inner.keySet())) {
            inner.putAll(outer);
            return inner;
        }
        BsonValue negation = outer.remove("$not");
        return outer.append("$not", doc("$not", negation == null ? inner : inner.append("$not", negation)));
    }
}

package dev.porthole.scope;

import static dev.porthole.command.Bson.call;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Writes the comparisons of an expression, where MongoDB by itself would rank any text above any number. */
final class Comparison {
    private static final BsonArray NO_VALUE = Bson.list(text("null"), text("missing"));

    /** One side of a comparison, with its operand if it is a claim or a literal. */
    record Side(BsonValue expression, @Nullable Operand operand) {
        static Side of(Operand operand, boolean list) {
            return new Side(
                    literal(
                            list
                                    ? new BsonArray(operand.values())
                                    : operand.values().get(0)),
                    operand);
        }

        static Side variable(String name) {
            return new Side(text("$$" + name), null);
        }

        /** Whether the other side is best judged by this one: a claim before a literal, and that before the rest. */
        boolean outranks(Side other) {
            return operand != null && (other.operand == null || (operand.isClaim() && !other.operand.isClaim()));
        }
    }

    private Comparison() {}

    static BsonValue equal(Side left, Side right, Doubt doubt) {
        if (left.outranks(right)) {
            return equal(right, left, doubt);
        } else if (right.operand != null) {
            return among(left.expression, right.operand, doubt);
        }
        return doubt == Doubt.FAILS
                ? call("$eq", left.expression, right.expression)
                : once(left, right, (a, b) -> call("$or", call("$eq", a, b), not(alike(a, b))));
    }

    static BsonValue within(Range range, Side left, Side right, Doubt doubt) {
        if (left.outranks(right)) {
            return within(range.mirrored(), right, left, doubt);
        }
        Operand bound = right.operand;
        if (bound != null && bound.kinds().isEmpty()) {
            return call(range.operator, left.expression, right.expression);
        } else if (doubt == Doubt.HOLDS) {
            return not(within(range.opposite(), left, right, Doubt.FAILS));
        } else if (bound == null) {
            // The range stands by itself, where it can use an index.
            return call(
                    "$and",
                    call(range.operator, left.expression, right.expression),
                    once(left, right, Comparison::alike));
        }
        return once(
                "portholeLeft",
                left.expression,
                value -> join(
                        "$or",
                        bound.readings().stream()
                                .map(reading -> surelyWithin(range, value, reading, bound))
                                .toList()));
    }

    static BsonValue member(Side item, Side list, Doubt doubt) {
        if (list.operand != null && item.outranks(list)) {
            return join(
                    "$or",
                    list.operand.each().stream()
                            .map(one -> equal(item, Side.of(one, false), doubt))
                            .toList());
        } else if (list.operand != null) {
            return among(item.expression, list.operand, doubt);
        }
        BsonValue equal = equal(item, Side.variable("portholeListed"), doubt);
        return call("$anyElementTrue", Bson.map(list.expression, "portholeListed", equal));
    }

    static BsonValue subset(Side part, Side whole, Doubt doubt) {
        if (part.operand != null) {
            return join(
                    "$and",
                    part.operand.each().stream()
                            .map(one -> member(Side.of(one, false), whole, doubt))
                            .toList());
        }
        BsonValue member = member(Side.variable("portholeEach"), whole, doubt);
        return call("$allElementsTrue", Bson.map(part.expression, "portholeEach", member));
    }

    static BsonValue intersection(Side left, Side right, Doubt doubt) {
        if (left.outranks(right)) {
            return intersection(right, left, doubt);
        } else if (right.operand == null) {
            return call("$setIntersection", left.expression, right.expression);
        }
        BsonDocument shared = doc("input", left.expression)
                .append("as", text("portholeEach"))
                .append("cond", among(text("$$portholeEach"), right.operand, doubt));
        return call("$setIntersection", doc("$filter", shared));
    }

    static BsonValue not(BsonValue test) {
        return call("$not", test);
    }

    static BsonValue join(String operator, List<BsonValue> tests) {
        return tests.size() == 1 ? tests.get(0) : doc(operator, new BsonArray(tests));
    }

    private static BsonValue among(BsonValue expression, Operand operand, Doubt doubt) {
        List<BsonValue> values = doubt == Doubt.FAILS ? operand.matches() : operand.spellings();
        Set<Kind> kinds = operand.kindsThatCanDiffer();
        if (doubt == Doubt.HOLDS && !kinds.isEmpty()) {
            return once("portholeLeft", expression, value -> call("$or", in(value, values), not(isOf(value, kinds))));
        } else if (doubt == Doubt.FAILS && !operand.texts().isEmpty()) {
            return once("portholeLeft", expression, value -> call("$and", in(value, values), hasBytes(value, operand)));
        }
        return in(expression, values);
    }

    private static BsonValue surelyWithin(Range range, BsonValue value, BsonValue reading, Operand bound) {
        BsonArray tests = Bson.list(
                call(range.operator, value, literal(reading)),
                isOf(value, EnumSet.of(Objects.requireNonNull(Kind.of(reading)))));
        if (range.holdsItsBound() && bound.needsPattern(reading)) {
            tests.add(call("$or", call("$ne", value, literal(reading)), hasBytes(value, bound)));
        }
        return doc("$and", tests);
    }

    private static BsonValue in(BsonValue value, List<BsonValue> values) {
        return values.size() == 1
                ? call("$eq", value, literal(values.get(0)))
                : call("$in", value, literal(new BsonArray(values)));
    }

    /** Holds for whatever is not text, too. */
    private static BsonValue hasBytes(BsonValue value, Operand operand) {
        BsonValue isText = call("$in", call("$type", value), Kind.typeNames(Set.of(Kind.TEXT)));
        BsonArray tests = Bson.list(not(isText));
        BsonValue input = Bson.cond(Bson.hasType(value, "string"), value, BsonNull.VALUE);
        for (Operand.Texts texts : operand.texts()) {
            tests.add(doc("$regexMatch", doc("input", input).append("regex", texts.pattern())));
        }
        return doc("$or", tests);
    }

    /** Null and missing are of every kind: the scope's operators say what becomes of them. */
    private static BsonValue isOf(BsonValue value, Set<Kind> kinds) {
        return call("$in", call("$type", value), Kind.typeNames(kinds, "null", "missing"));
    }

    private static BsonValue alike(BsonValue a, BsonValue b) {
        return call(
                "$or",
                call("$eq", call("$type", a), call("$type", b)),
                call("$and", call("$isNumber", a), call("$isNumber", b)),
                call("$in", call("$type", a), NO_VALUE),
                call("$in", call("$type", b), NO_VALUE));
    }

    private static BsonValue once(Side left, Side right, BinaryOperator<BsonValue> body) {
        return once(
                "portholeLeft", left.expression, a -> once("portholeRight", right.expression, b -> body.apply(a, b)));
    }

    /** Writes the expression once, however often the body uses it. A path stays in place, where it keeps its index. */
    private static BsonValue once(String name, BsonValue expression, UnaryOperator<BsonValue> body) {
        return expression.isString()
                ? body.apply(expression)
                : Bson.let(name, expression, body.apply(text("$$" + name)));
    }

    private static BsonValue literal(BsonValue value) {
        return doc("$literal", value);
    }
}

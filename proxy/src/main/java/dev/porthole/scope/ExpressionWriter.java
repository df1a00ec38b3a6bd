package dev.porthole.scope;

import static dev.porthole.command.Bson.call;
import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.scope.Comparison.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Writes the {@code $expr} of a scope. Beneath the logical operators it is plain which way a doubt must fall. Elsewhere,
 * as in the condition of a {@code $filter}, it is not, and the row must pass whichever way each doubt falls.
 */
record ExpressionWriter(Operands operands) {
    static final Set<String> SETS = Set.of("$setIsSubset", "$setIntersection", "$setEquals");

    /** These compare their operands too, but give a value, in which no doubt can be shown. */
    private static final Set<String> COMPARE_WITHIN =
            Set.of("$max", "$min", "$indexOfArray", "$setDifference", "$setEquals", "$setIntersection");

    /** Each doubles the size of the expression that holds it. */
    private static final int MAX_OPEN_DOUBTS = 5;

    /** One way for the open doubts to fall: a bit for each, in the order in which they are met. */
    private static final class Outcome {
        private final int bits;
        private int met;

        Outcome(int bits) {
            this.bits = bits;
        }

        BsonValue settle(Function<Doubt, BsonValue> comparison) {
            BsonValue fails = comparison.apply(Doubt.FAILS);
            BsonValue holds = comparison.apply(Doubt.HOLDS);
            return fails.equals(holds) || (bits >> met++ & 1) == 0 ? fails : holds;
        }
    }

    /** For an expression that is taken as true or false. */
    BsonValue test(BsonValue expression, Doubt doubt, Location at) {
        String name = nameOf(expression);
        List<BsonValue> arguments = argumentsOf(expression);
        if (name.equals("$and") || name.equals("$or") || name.equals("$not")) {
            BsonArray tests = new BsonArray();
            for (BsonValue argument : arguments) {
                Doubt within = name.equals("$not") ? doubt.negated() : doubt;
                tests.add(new ExpressionWriter(operands.under(name))
                        .test(argument, within, at.key(name).index(tests.size())));
            }
            return doc(name, tests);
        }
        List<BsonValue> ways = new ArrayList<>();
        Outcome outcome;
        do {
            outcome = new Outcome(ways.size());
            Function<Doubt, BsonValue> comparison =
                    name.equals("$setIntersection") ? null : comparison(expression, outcome, at);
            ways.add(comparison == null ? value(expression, doubt, outcome, at) : comparison.apply(doubt));
            if (outcome.met > MAX_OPEN_DOUBTS) {
                throw new Refusal(
                        at,
                        "This holds more than " + MAX_OPEN_DOUBTS + " comparisons whose results go into further"
                                + " computing. Join them with $and, $or and $not instead.");
            }
        } while (ways.size() < 1 << outcome.met);
        return Comparison.join(doubt == Doubt.FAILS ? "$and" : "$or", ways);
    }

    /** @param doubt which way a doubt must fall, if the value is taken as true or false */
    private BsonValue value(BsonValue expression, @Nullable Doubt doubt, Outcome outcome, Location at) {
        String name = nameOf(expression);
        List<BsonValue> arguments = argumentsOf(expression);
        Function<Doubt, BsonValue> comparison = comparison(expression, outcome, at);
        if (comparison != null) {
            return outcome.settle(comparison);
        } else if (name.equals("$cmp") && arguments.size() == 2) {
            BsonValue sign = Bson.cond(doc("$gt", new BsonArray(arguments)), Bson.ONE, Bson.ZERO);
            return value(Bson.cond(doc("$lt", new BsonArray(arguments)), new BsonInt32(-1), sign), null, outcome, at);
        } else if (expression instanceof BsonArray items) {
            BsonArray written = new BsonArray();
            items.forEach(item -> written.add(value(item, doubt, outcome, at.index(written.size()))));
            return written;
        } else if (!(expression instanceof BsonDocument document)
                || name.equals("$literal")
                || Claim.isClaim(document)) {
            operands.note(pathOf(expression), "$expr", null, null);
            return Claim.without(expression, at);
        } else if (name.equals("$cond") && arguments.size() == 3) {
            BsonDocument named = doc("if", arguments.get(0)).append("then", arguments.get(1));
            return value(doc(name, named.append("else", arguments.get(2))), doubt, outcome, at);
        } else if (COMPARE_WITHIN.contains(name) && document.isArray(name)) {
            return doc(name, value(fitted(name, arguments, at.key(name)), null, outcome, at.key(name)));
        } else {
            BsonDocument written = new BsonDocument();
            document.forEach((key, part) -> written.put(key, part(key, part, doubt, outcome, at.key(key))));
            return written;
        }
    }

    /** The arguments, with each literal among them in the declared type of a field among them. */
    private BsonArray fitted(String name, List<BsonValue> arguments, Location at) {
        List<BsonValue> compared =
                name.equals("$indexOfArray") ? arguments.stream().limit(2).toList() : arguments;
        String path = compared.stream()
                .map(this::comparedPath)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        BsonArray fitted = new BsonArray(arguments);
        for (int i = 0; i < compared.size(); i++) {
            BsonValue constant = constantOf(compared.get(i));
            if (constant != null) {
                fitted.set(i, doc("$literal", operands.fitted(constant, path, name.startsWith("$m"), at.index(i))));
            }
        }
        return fitted;
    }

    /** What a choice gives is taken as the choice itself is. */
    private BsonValue part(String key, BsonValue part, @Nullable Doubt doubt, Outcome outcome, Location at) {
        return switch (key) {
            case "$cond", "$switch", "branches" -> value(part, doubt, outcome, at);
            case "then", "else", "default" -> doubt == null ? value(part, null, outcome, at) : test(part, doubt, at);
            default -> new ExpressionWriter(operands.under(key)).value(part, null, outcome, at);
        };
    }

    private @Nullable Function<Doubt, BsonValue> comparison(BsonValue expression, Outcome outcome, Location parent) {
        String name = nameOf(expression);
        List<BsonValue> pair = argumentsOf(expression);
        Range range = Range.named(name);
        boolean isSet = SETS.contains(name);
        if (pair.size() != 2
                || !(range != null || isSet || Set.of("$eq", "$ne", "$in").contains(name))) {
            return null;
        }
        Location at = parent.key(name);
        Side a = side(pair.get(0), pair.get(1), name, isSet, outcome, at.index(0));
        Side b = side(pair.get(1), pair.get(0), name, isSet || name.equals("$in"), outcome, at.index(1));
        if (range != null) {
            return doubt -> Comparison.within(range, a, b, doubt);
        }
        return doubt -> switch (name) {
            case "$eq" -> Comparison.equal(a, b, doubt);
            case "$ne" -> Comparison.not(Comparison.equal(a, b, doubt.negated()));
            case "$in" -> Comparison.member(a, b, doubt);
            case "$setIsSubset" -> Comparison.subset(a, b, doubt);
            case "$setEquals" -> call("$and", Comparison.subset(a, b, doubt), Comparison.subset(b, a, doubt));
            default -> Comparison.intersection(a, b, doubt);
        };
    }

    private Side side(BsonValue side, BsonValue other, String name, boolean list, Outcome outcome, Location at) {
        BsonValue constant = Claim.isClaim(side) ? side : constantOf(side);
        if (constant == null || (list && !constant.isArray() && !Claim.isClaim(side))) {
            return new Side(value(side, null, outcome, at), null);
        }
        String path = comparedPath(other);
        return Side.of(
                list
                        ? operands.readList(constant, path, name, at).get(0)
                        : operands.read(constant, path, name, false, at),
                list);
    }

    /** The field whose type an expression has: itself, or it with defaults of its own kind. */
    private @Nullable String comparedPath(BsonValue expression) {
        List<BsonValue> arguments = argumentsOf(expression);
        if (!nameOf(expression).equals("$ifNull") || arguments.isEmpty()) {
            return pathOf(expression);
        }
        String path = comparedPath(arguments.get(0));
        Kind declared = operands.kindOf(path);
        return declared != null
                        && arguments.stream()
                                .skip(1)
                                .map(ExpressionWriter::constantOf)
                                .allMatch(value ->
                                        value != null && (Kind.of(value) == null || Kind.of(value) == declared))
                ? path
                : null;
    }

    /** The value that an expression spells out, if it does so without a claim. */
    private static @Nullable BsonValue constantOf(BsonValue expression) {
        if (Bson.hasKey(expression, Claim.KEY)) {
            return null;
        } else if (expression instanceof BsonArray items) {
            List<@Nullable BsonValue> constants = new ArrayList<>();
            items.forEach(item -> constants.add(constantOf(item)));
            return constants.contains(null) ? null : new BsonArray(constants);
        } else if (expression instanceof BsonDocument document) {
            return document.size() == 1 ? document.get("$literal") : null;
        }
        return expression instanceof BsonString text && text.getValue().startsWith("$") ? null : expression;
    }

    private static String nameOf(BsonValue expression) {
        return expression instanceof BsonDocument call && call.size() == 1 ? call.getFirstKey() : "";
    }

    private static List<BsonValue> argumentsOf(BsonValue expression) {
        BsonValue operand = expression instanceof BsonDocument call ? call.get(nameOf(call)) : null;
        return operand == null ? List.of() : operand instanceof BsonArray list ? list : List.of(operand);
    }

    private static @Nullable String pathOf(BsonValue expression) {
        String text = expression instanceof BsonString string ? string.getValue() : "";
        return text.startsWith("$") && !text.startsWith("$$") ? text.substring(1) : null;
    }
}

package dev.porthole.query.check;

import static dev.porthole.command.Names.quote;
import static java.util.Map.entry;

import dev.porthole.command.Bson;
import dev.porthole.command.FilterSyntax;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.hazard.Patterns;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The operators of the query language that apply to a field. A new one is a new row; anything absent is refused. */
public final class FilterGrammar {
    /** Checks an operand, and gives its clean form. */
    private interface Operand {
        BsonValue check(BsonValue operand, Location at);
    }

    private static final List<String> AREAS = List.of("$geometry", "$box", "$polygon", "$center", "$centerSphere");
    private static final Operand ANY = (operand, at) -> operand;

    private static final Map<String, Operand> OPERATORS = Map.ofEntries(
            entry("$eq", ANY),
            entry("$ne", ANY),
            entry("$gt", ANY),
            entry("$gte", ANY),
            entry("$lt", ANY),
            entry("$lte", ANY),
            entry("$in", FilterGrammar::values),
            entry("$nin", FilterGrammar::values),
            entry("$all", (operand, at) -> Operands.array(operand, at, "values")),
            entry("$not", FilterGrammar::negation),
            entry("$elemMatch", (operand, at) -> Operands.document(operand, at, "{\"qty\": {\"$gt\": 1}}")),
            entry("$exists", FilterGrammar::truth),
            entry("$type", ANY),
            entry("$size", (operand, at) -> new BsonInt64(Operands.count(operand, at, 0))),
            entry("$mod", FilterGrammar::divisorAndRemainder),
            entry("$regex", FilterGrammar::pattern),
            entry("$options", (operand, at) -> Bson.text(Operands.string(operand, at, "flags such as \"i\""))),
            entry("$bitsAllClear", ANY),
            entry("$bitsAllSet", ANY),
            entry("$bitsAnyClear", ANY),
            entry("$bitsAnySet", ANY),
            entry("$geoWithin", (operand, at) -> Operands.options(operand, at, "$geoWithin", List.of(), AREAS)),
            entry(
                    "$geoIntersects",
                    (operand, at) -> Operands.options(operand, at, "$geoIntersects", List.of("$geometry"), List.of())));

    private static final String NEAR = " Use $geoWithin with $centerSphere.";
    private static final Map<String, String> INSTEAD = Map.of(
            "$text", " Use $regex on a filterable field.",
            "$near", NEAR,
            "$nearSphere", NEAR,
            "$geoNear", NEAR);

    private FilterGrammar() {}

    static BsonValue operand(String name, BsonValue operand, Location at) {
        Operand rule = OPERATORS.get(name);
        if (rule != null) {
            return rule.check(operand, at);
        } else if (!name.startsWith("$")) {
            throw new Refusal(
                    at,
                    quote(name) + " stands among operators. To match a subfield, write \"parent.child\" as the key.");
        } else if (FilterSyntax.TOP_LEVEL.contains(name)) {
            throw new Refusal(at, name + " goes at the top of a filter, not under a field.");
        }
        throw unknown(name, at, OPERATORS.keySet());
    }

    static Refusal unknownAtTop(String name, Location at) {
        if (name.equals("$not")) {
            return new Refusal(at, "$not goes under a field. To negate a whole filter, write {\"$nor\": [filter]}.");
        } else if (OPERATORS.containsKey(name)) {
            return new Refusal(
                    at, name + " goes under a field: {\"field\": {\"" + name + "\": ...}}, or inside $expr.");
        }
        return unknown(name, at, Set.copyOf(FilterSyntax.TOP_LEVEL));
    }

    private static Refusal unknown(String name, Location at, Set<String> valid) {
        String hint = INSTEAD.getOrDefault(
                name,
                ExpressionGrammar.find(name) != null
                        ? " It is an expression operator: use it inside $expr."
                        : Names.suggest(name, valid));
        return new Refusal(at, "The query operator " + quote(name) + " is not available." + hint);
    }

    public static boolean isOperator(String name) {
        return OPERATORS.containsKey(name);
    }

    private static BsonValue values(BsonValue operand, Location at) {
        List<BsonValue> values = Operands.array(operand, at, "values");
        for (int i = 0; i < values.size(); i++) {
            BsonValue pattern = isPatternAlone(values.get(i)) ? Patterns.of(values.get(i)) : null;
            if (pattern != null) {
                values.set(i, pattern);
            } else if (FilterSyntax.hasOperators(values.get(i))) {
                throw new Refusal(
                        at.index(i),
                        quote(values.get(i).asDocument().getFirstKey())
                                + " cannot stand in a list of values. Use $or for conditions.");
            }
        }
        return operand;
    }

    private static boolean isPatternAlone(BsonValue value) {
        return value instanceof BsonDocument document
                && document.containsKey("$regex")
                && document.size() == (document.isString("$options") ? 2 : 1)
                && document.values().stream()
                        .noneMatch(part -> part instanceof BsonString text
                                && text.getValue().indexOf('\0') >= 0);
    }

    private static BsonValue negation(BsonValue operand, Location at) {
        if (!FilterSyntax.hasOperators(operand) && !operand.isRegularExpression()) {
            throw new Refusal(at, "$not takes operators, such as {\"$gt\": 5}. To exclude a value, use $ne.");
        }
        return operand;
    }

    /** MongoDB takes any text as true, "false" included. */
    private static BsonValue truth(BsonValue operand, Location at) {
        if (operand.isBoolean() || operand.isNumber()) {
            return operand;
        } else if (operand.equals(Bson.text("true")) || operand.equals(Bson.text("false"))) {
            return BsonBoolean.valueOf(operand.equals(Bson.text("true")));
        }
        throw new Refusal(at, "$exists takes true or false.");
    }

    private static BsonValue divisorAndRemainder(BsonValue operand, Location at) {
        if (!operand.isArray()
                || operand.asArray().size() != 2
                || !operand.asArray().stream().allMatch(BsonValue::isNumber)) {
            throw new Refusal(at, "$mod takes two numbers: [divisor, remainder].");
        }
        return operand;
    }

    private static BsonValue pattern(BsonValue operand, Location at) {
        if (!operand.isRegularExpression()) {
            Operands.string(operand, at, "a pattern");
        }
        return operand;
    }
}

package dev.porthole.hazard;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.FilterSyntax;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiPredicate;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * Tells what may be asked of a stored document: it cannot throw or run away, and gives the same result as on the
 * projected one. Anything that is not on these lists is hazardous.
 *
 * @param locals the variables of the enclosing {@code $let}s. Any other is a join's, and so a constant.
 */
public record Harmless(PartlyVisible parts, Set<String> locals) {
    private static final Set<String> INERT = Set.of("$comment", "$alwaysTrue", "$alwaysFalse");
    private static final Set<String> PLAIN_TESTS = Set.of(
            "$eq",
            "$ne",
            "$gt",
            "$gte",
            "$lt",
            "$lte",
            "$exists",
            "$type",
            "$size",
            "$mod",
            "$options",
            "$bitsAllClear",
            "$bitsAllSet",
            "$bitsAnyClear",
            "$bitsAnySet",
            "$geoWithin",
            "$geoIntersects");

    public Harmless(PartlyVisible parts) {
        this(parts, Set.of());
    }

    /** Whether a filter can fail on a document. */
    public static boolean mayThrow(BsonDocument filter) {
        return filter.entrySet().stream()
                .anyMatch(clause -> Bson.LOGICAL.contains(clause.getKey())
                        ? clause.getValue().asArray().stream().anyMatch(branch -> mayThrow(branch.asDocument()))
                        : clause.getKey().equals("$expr")
                                && !new Harmless(PartlyVisible.NONE).expression(clause.getValue()));
    }

    public boolean filter(BsonDocument filter) {
        return filter(filter, "");
    }

    private boolean filter(BsonDocument filter, String prefix) {
        return every(filter, (key, value) -> {
            if (Bson.LOGICAL.contains(key)) {
                return value.asArray().stream().allMatch(branch -> filter(branch.asDocument(), prefix));
            } else if (key.startsWith("$") && !Bson.DB_REF.contains(key)) {
                return key.equals("$expr") ? expression(value) : INERT.contains(key);
            }
            return !parts.hasPosition(prefix + key) && condition(prefix + key, value);
        });
    }

    private boolean condition(String path, BsonValue condition) {
        if (!FilterSyntax.hasOperators(condition)) {
            return operand(path, condition);
        }
        return every(condition.asDocument(), (operator, operand) -> switch (operator) {
            case "$elemMatch" ->
                FilterSyntax.testsElementItself(operand.asDocument())
                        ? condition(path, operand)
                        : filter(operand.asDocument(), path + ".");
            case "$not" -> condition(path, operand);
            case "$in", "$nin", "$all" ->
                !parts.isParent(path) && operand.asArray().stream().allMatch(item -> condition(path, item));
            case "$regex" -> !parts.isParent(path) && Patterns.isTame(condition);
            default -> PLAIN_TESTS.contains(operator) && operand(path, operand);
        });
    }

    private boolean operand(String path, BsonValue value) {
        return !parts.isParent(path)
                && (!value.isRegularExpression() || Patterns.isTame(value))
                && !(FilterSyntax.matchesMissing(value) && parts.isAtOrBeneathOne(path));
    }

    public boolean expression(BsonValue expression) {
        if (expression instanceof BsonArray items) {
            return items.stream().allMatch(this::expression);
        } else if (expression instanceof BsonDocument document) {
            return Bson.isOperator(document)
                    ? call(document)
                    : document.values().stream().allMatch(this::expression);
        }
        String text = expression instanceof BsonString string ? string.getValue() : "";
        if (text.startsWith("$$")) {
            return text.equals("$$NOW") || text.equals("$$REMOVE") || isOwnVariable(text);
        }
        return !text.startsWith("$") || !parts.isParent(text.substring(1));
    }

    private boolean call(BsonDocument call) {
        String name = call.getFirstKey();
        BsonValue operand = call.get(name, call);
        if (name.equals("$let")) {
            BsonDocument variables = operand.asDocument().getDocument("vars");
            Set<String> bound = new HashSet<>(locals);
            bound.addAll(variables.keySet());
            return expression(variables)
                    && new Harmless(parts, bound)
                            .expression(operand.asDocument().get("in", call));
        }
        boolean isTotal = Totality.isTotal(name)
                || (name.equals("$switch") && operand.asDocument().containsKey("default"))
                || (name.equals("$toBool")
                        && Bson.isOperator(operand)
                        && FilterSyntax.isRange(operand.asDocument().getFirstKey()))
                || (name.equals("$in") && Totality.isSafeUse(call));
        return isConstant(call) || (isTotal ? expression(operand) : Totality.isSafeUse(call));
    }

    private boolean isConstant(BsonValue expression) {
        if (expression instanceof BsonArray items) {
            return items.stream().allMatch(this::isConstant);
        } else if (expression instanceof BsonDocument document) {
            return document.containsKey("$literal")
                    || ((!Bson.isOperator(document) || Totality.folds(document.getFirstKey()))
                            && document.values().stream().allMatch(this::isConstant));
        }
        String text = expression instanceof BsonString string ? string.getValue() : "";
        return !text.startsWith("$") || (isOwnVariable(text) && !locals.contains(FieldPaths.root(text.substring(2))));
    }

    private static boolean isOwnVariable(String text) {
        return text.startsWith("$$") && text.length() > 2 && Character.isLowerCase(text.charAt(2));
    }

    private static boolean every(BsonDocument document, BiPredicate<String, BsonValue> test) {
        return document.entrySet().stream().allMatch(entry -> test.test(entry.getKey(), entry.getValue()));
    }
}

package dev.porthole.query.check;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.query.check.Variables.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The expression operators that bind variables, or name fields without a path. */
final class SpecialForms {
    private static final Set<String> NAMES = Set.of(
            "$let", "$map", "$filter", "$reduce", "$switch", "$sortArray", "$getField", "$setField", "$unsetField");

    private final ExpressionCheck check;
    private final Variables variables;
    private final Location at;

    SpecialForms(ExpressionCheck check, Variables variables, Location at) {
        this.check = check;
        this.variables = variables;
        this.at = at;
    }

    static boolean has(String name) {
        return NAMES.contains(name);
    }

    Typed check(BsonDocument call, Signature signature) {
        String name = call.getFirstKey();
        BsonValue operand = call.get(name, Bson.ZERO);
        if (name.equals("$getField") && (!operand.isDocument() || Bson.isOperator(operand))) {
            BsonDocument options = Bson.doc("field", operand);
            Shape shape = getField(options);
            return new Typed(Bson.doc(name, options.get("field", operand)), shape);
        }
        BsonDocument options = signature.options(name, operand, at);
        Shape shape = switch (name) {
            case "$let" -> let(options);
            case "$map" ->
                each(options, "in", argument(options, "input").shape(), Map.of())
                        .many();
            case "$filter" -> filter(options);
            case "$reduce" -> reduce(options);
            case "$switch" -> branches(options);
            case "$sortArray" -> sortArray(options);
            case "$getField" -> getField(options);
            default -> setField(options);
        };
        return new Typed(call, shape);
    }

    private Typed argument(BsonDocument options, String name) {
        return check.option(options, name, variables, at);
    }

    private Shape let(BsonDocument options) {
        Map<String, Variable> bound = bind(options, "vars", false);
        return check.option(options, "in", variables.and(bound), at).shape();
    }

    /** Checks an object of variables, as {@code $let} and {@code $lookup} take one. */
    Map<String, Variable> bind(BsonDocument options, String key, boolean fixed) {
        Location here = at.key(key);
        BsonDocument definitions =
                Operands.document(options.get(key, Bson.ZERO), here, "{\"code\": \"$customerCode\"}");
        Map<String, Variable> bound = new LinkedHashMap<>();
        for (String name : definitions.keySet()) {
            Variables.name(name, here.key(name));
            Typed value = check.option(definitions, name, variables, here);
            bound.put(name, new Variable(value.shape(), value.constant(), fixed));
        }
        return bound;
    }

    private Shape each(BsonDocument options, String body, Shape input, Map<String, Variable> more) {
        Map<String, Variable> bound = new HashMap<>(more);
        bound.put(variableName(options, "as", "this"), Variable.of(input.many()));
        bound.put(variableName(options, "arrayIndexAs", "IDX"), Variable.of(Shape.scalar(FieldType.INT)));
        return check.option(options, body, variables.and(bound), at).shape();
    }

    private String variableName(BsonDocument options, String key, String byDefault) {
        BsonValue name = options.get(key);
        return name == null ? byDefault : Variables.name(Operands.string(name, at.key(key), "a name"), at.key(key));
    }

    private Shape filter(BsonDocument options) {
        Shape input = argument(options, "input").shape();
        each(options, "cond", input, Map.of());
        argument(options, "limit");
        return input.many();
    }

    private Shape reduce(BsonDocument options) {
        Shape input = argument(options, "input").shape();
        Shape initial = argument(options, "initialValue").shape();
        Map<String, Variable> value = Map.of(variableName(options, "valueAs", "value"), Variable.of(Shape.ANY));
        return initial.or(each(options, "in", input, value));
    }

    private Shape branches(BsonDocument options) {
        BsonArray branches = Operands.array(options.get("branches", Bson.ZERO), at.key("branches"), "{case, then}");
        List<Shape> results = new ArrayList<>();
        for (int i = 0; i < branches.size(); i++) {
            Location here = at.key("branches").index(i);
            BsonDocument branch =
                    Operands.options(branches.get(i), here, "A branch", List.of("case", "then"), List.of());
            check.option(branch, "case", variables, here);
            results.add(check.option(branch, "then", variables, here).shape());
        }
        if (options.containsKey("default")) {
            results.add(argument(options, "default").shape());
        }
        return Shape.union(results);
    }

    private Shape sortArray(BsonDocument options) {
        Shape input = argument(options, "input").shape();
        Location here = at.key("sortBy");
        BsonValue sortBy = options.get("sortBy", Bson.ZERO);
        options.put(
                "sortBy",
                sortBy.isDocument()
                        ? SortKeys.check(sortBy, here, (path, key) -> Field.find(input, path, true, "", key))
                        : SortKeys.direction(sortBy, here));
        return input.many();
    }

    private Shape getField(BsonDocument options) {
        ClauseCheck work = check.work();
        work.markNeedsProjection();
        String name = argument(options, "field").constant() instanceof BsonString text ? text.getValue() : null;
        // A name that a path cannot spell, such as one with a dot, can only be in a value that is readable as a whole.
        boolean isPlain = name != null && !name.isEmpty() && name.indexOf('.') < 0 && name.charAt(0) != '$';
        if (options.containsKey("input")) {
            Shape input = argument(options, "input").shape();
            return name != null && isPlain
                    ? Field.find(input, name, false, "", at.key("field")).shape()
                    : Shape.ANY;
        } else if (name != null && (isPlain || !work.document().isOpen())) {
            return work.read(Operands.name(name, at), at);
        }
        work.readsEverything();
        return Shape.ANY;
    }

    private Shape setField(BsonDocument options) {
        BsonValue name = argument(options, "field").constant();
        Shape input = argument(options, "input").shape();
        Shape value = argument(options, "value").shape();
        if (name == null || !name.isString()) {
            return Shape.ANY;
        }
        Map<String, Shape> fields = new LinkedHashMap<>(input.fields());
        if (options.containsKey("value")) {
            fields.put(name.asString().getValue(), value);
        } else {
            fields.remove(name.asString().getValue());
        }
        return input.withFields(fields);
    }
}

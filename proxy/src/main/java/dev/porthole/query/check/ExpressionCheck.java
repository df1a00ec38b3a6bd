package dev.porthole.query.check;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.hazard.Totality;
import dev.porthole.query.Stage.Hazard;
import dev.porthole.query.check.ExpressionGrammar.Nature;
import dev.porthole.query.check.ExpressionGrammar.Operator;
import dev.porthole.query.check.Variables.Variable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Checks an aggregation expression, and works out the shape of its result. */
final class ExpressionCheck {
    private static final Set<String> TAKE_DATES = Set.of("date", "startDate", "endDate");
    private static final int MAX_SPELT_OUT = 8;

    private final ClauseCheck work;
    private final ConstantFolding folding = new ConstantFolding();

    ExpressionCheck(ClauseCheck work) {
        this.work = work;
    }

    static Typed check(ClauseCheck work, BsonValue expression, Location at) {
        return check(work, expression, work.variables(), at);
    }

    static Typed check(ClauseCheck work, BsonValue expression, Variables variables, Location at) {
        return new ExpressionCheck(work).expression(expression, variables, at);
    }

    ClauseCheck work() {
        return work;
    }

    private Typed expression(BsonValue value, Variables variables, Location at) {
        Typed checked = byKind(value, variables, at);
        work.spend(checked.shape(), at);
        return checked;
    }

    private Typed byKind(BsonValue value, Variables variables, Location at) {
        if (value instanceof BsonDocument document) {
            return Bson.isOperator(document) ? operator(document, variables, at) : object(document, variables, at);
        } else if (value instanceof BsonArray array) {
            List<Typed> items = list(array, variables, at);
            boolean spelt = items.stream().allMatch(item -> item.constant() != null);
            BsonArray constant =
                    spelt ? new BsonArray(items.stream().map(Typed::constant).toList()) : null;
            return new Typed(array, Shape.union(shapes(items)).many(), constant);
        }
        String text = value.isString() ? value.asString().getValue() : "";
        if (text.startsWith("$$")) {
            return variable(value, text.substring(2), variables, at);
        } else if (text.startsWith("$")) {
            return new Typed(value, work.read(text.substring(1), at));
        }
        return new Typed(value, shapeOf(value), value);
    }

    /** Checks one named argument in place. */
    Typed option(BsonDocument options, String name, Variables variables, Location at) {
        Typed checked = expression(options.get(name, Bson.ZERO), variables, at.key(name));
        options.replace(name, checked.value());
        return checked;
    }

    private Shape shapeOf(BsonValue literal) {
        Shape shape = switch (literal.getBsonType()) {
            case DOCUMENT, ARRAY -> Shape.ANY;
            case INT32 -> Shape.scalar(FieldType.INT);
            case STRING -> Shape.scalar(FieldType.STRING);
            case BOOLEAN -> Shape.scalar(FieldType.BOOL);
            default -> Shape.SCALAR;
        };
        return work.leniency().hasOtherMeaning(literal) ? shape.spelling(literal) : shape;
    }

    private List<Typed> list(BsonArray array, Variables variables, Location at) {
        List<Typed> items = new ArrayList<>(array.size());
        for (int i = 0; i < array.size(); i++) {
            Typed item = expression(array.get(i), variables, at.index(i));
            array.set(i, item.value());
            items.add(item);
        }
        return items;
    }

    private static List<Shape> shapes(List<Typed> expressions) {
        return expressions.stream().map(Typed::shape).toList();
    }

    private Typed object(BsonDocument document, Variables variables, Location at) {
        Map<String, Shape> fields = new LinkedHashMap<>();
        for (String name : document.keySet()) {
            if (name.startsWith("$")) {
                throw new Refusal(
                        at.key(name), quote(name) + " stands beside field names. Give it an object of its own.");
            }
            fields.put(
                    Operands.name(name, at.key(name)),
                    option(document, name, variables, at).shape());
        }
        return new Typed(document, Shape.object(fields));
    }

    private Typed variable(BsonValue value, String reference, Variables variables, Location at) {
        String name = FieldPaths.root(reference);
        String path = name.equals(reference) ? null : reference.substring(name.length() + 1);
        Variable variable = switch (name) {
            case "ROOT", "CURRENT" -> throw wholeDocument(name, path == null ? "" : path, at);
            case "NOW" -> Variable.of(Shape.scalar(FieldType.DATE));
            case "REMOVE" -> Variable.of(Shape.SCALAR);
            default -> variables.find(name);
        };
        if (variable == null) {
            List<String> known = variables.names();
            known.addAll(List.of("NOW", "REMOVE"));
            throw new Refusal(
                    at,
                    "There is no variable " + quote("$$" + name) + " here." + Names.suggest(name, known)
                            + " Variables: " + Names.list(known) + ". For text that starts with $, use $literal.");
        }
        if (path == null) {
            if (variable.constant() != null) {
                work.spendOnCopy(variable.constant(), at);
            }
            return new Typed(value, variable.shape(), variable.constant());
        }
        Field field = Field.find(variable.shape(), Operands.path(path, at), false, "$$" + name + ".", at);
        return new Typed(value, field.shape().many());
    }

    private Refusal wholeDocument(String name, String path, Location at) {
        Set<String> fields = work.document().fields().keySet();
        String spelt = fields.stream()
                .limit(MAX_SPELT_OUT)
                .map(field -> quote(field) + ": " + quote("$" + field))
                .collect(Collectors.joining(
                        ", ", "{", fields.size() > MAX_SPELT_OUT || fields.isEmpty() ? ", ...}" : "}"));
        return new Refusal(
                at,
                "$$" + name + " is not available. "
                        + (path.isEmpty() ? "Name the fields that you need: " + spelt : "Write " + quote("$" + path))
                        + ".");
    }

    private Typed operator(BsonDocument call, Variables variables, Location parent) {
        String name = call.getFirstKey();
        Location at = parent.key(name);
        Operator operator = ExpressionGrammar.find(name);
        if (operator == null) {
            throw unknown(name, at);
        } else if (call.size() > 1) {
            throw new Refusal(
                    at, name + " must be the only key of its object. Nest the operators, or join them with $and.");
        }
        BsonValue operand = call.get(name, Bson.ZERO);
        if (name.equals("$literal")) {
            return new Typed(call, shapeOf(operand), operand);
        }
        Typed result = SpecialForms.has(name)
                ? new SpecialForms(this, variables, at).check(call, operator.signature())
                : ordinary(call, operator, variables, at);
        Nature nature = operator.nature();
        if (nature == Nature.RANDOM) {
            work.markRandom();
        } else if (nature == Nature.THROWS
                || (nature == Nature.FOLDS && !folding.folds(result.value(), variables) && !Totality.isSafeUse(call))) {
            work.mark(Hazard.THROWS);
        }
        return result;
    }

    private Typed ordinary(BsonDocument call, Operator operator, Variables variables, Location at) {
        String name = call.getFirstKey();
        BsonValue operand = call.get(name, Bson.ZERO);
        Signature signature = operator.signature();
        if (signature.isNamed(operand)) {
            BsonDocument options = signature.options(name, operand, at);
            List<Shape> shapes = new ArrayList<>();
            for (String required : signature.required()) {
                if (TAKE_DATES.contains(required) && options.isString(required)) {
                    options.put(required, work.leniency().date(options.getString(required)));
                }
                shapes.add(option(options, required, variables, at).shape());
            }
            Shape result = operator.result().given(shapes);
            for (String optional : signature.optional()) {
                if (options.containsKey(optional)) {
                    Shape shape = option(options, optional, variables, at).shape();
                    result = optional.equals("onError") || optional.equals("onNull") ? result.or(shape) : result;
                }
            }
            return new Typed(call, result);
        }
        signature.requireCount(name, operand instanceof BsonArray array ? array.size() : 1, at);
        if (!(operand instanceof BsonArray array)) {
            Typed only = expression(operand, variables, at);
            call.put(name, only.value());
            return new Typed(call, operator.result().given(List.of(only.shape())));
        }
        List<Typed> arguments = list(array, variables, at);
        return new Typed(
                work.leniency().call(call, arguments, work, at),
                operator.result().given(shapes(arguments)));
    }

    private static Refusal unknown(String name, Location at) {
        String hint;
        if (AccumulatorGrammar.find(name) != null) {
            hint = " It is an accumulator: use it directly under an output field of $group or $setWindowFields.";
        } else if (FilterGrammar.isOperator(name)) {
            hint = " It is a query operator: use it under a field in a filter or $match. In an expression, use"
                    + " $regexMatch, $filter, $type, or $not with $in.";
        } else {
            hint = Names.suggest(name, ExpressionGrammar.names());
        }
        return new Refusal(at, "The expression operator " + quote(name) + " is not available." + hint);
    }
}

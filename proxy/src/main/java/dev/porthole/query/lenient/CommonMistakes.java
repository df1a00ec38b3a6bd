package dev.porthole.query.lenient;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.FieldType;
import dev.porthole.command.FilterSyntax;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.query.check.ClauseCheck;
import dev.porthole.query.check.ExpressionGrammar;
import dev.porthole.query.check.Field;
import dev.porthole.query.check.FilterGrammar;
import dev.porthole.query.check.Shape;
import java.util.Set;
import java.util.regex.Pattern;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** Refuses what MongoDB would take without a word, and answer with nothing, though something else was plainly meant. */
final class CommonMistakes {
    private static final Set<String> LACK_DOLLAR =
            Set.of("eq", "ne", "gt", "gte", "lt", "lte", "in", "nin", "regex", "exists");
    private static final Pattern SLASHED = Pattern.compile("/(?:\\^.*/[imsx]*|.*\\$/[imsx]*|.+/i)");

    private CommonMistakes() {}

    /** For the value in {@code {field: value}}. */
    static void inEquality(String path, BsonValue value, Location at) {
        if (!(value instanceof BsonDocument document)) {
            return;
        }
        if (!document.isEmpty() && LACK_DOLLAR.containsAll(document.keySet())) {
            throw new Refusal(
                    at.key(document.getFirstKey()),
                    "An operator starts with $: write \"$" + document.getFirstKey() + "\". To match this very object,"
                            + " put it under $eq.");
        }
        document.forEach((key, inner) -> {
            if (FilterGrammar.isOperator(key)) {
                throw new Refusal(
                        at.key(key),
                        key + " stands inside a value, where it is no operator. Write {" + quote(path) + ": {\"" + key
                                + "\": ...}}.");
            }
            inEquality(path + "." + key, inner, at.key(key));
        });
    }

    /** For the operand of a comparison in the query language, which is never an expression. */
    static void inComparison(String path, String operator, BsonValue operand, ClauseCheck work, Location at) {
        String meant = null;
        if (Bson.isOperator(operand)) {
            String name = operand.asDocument().getFirstKey();
            if (FilterGrammar.isOperator(name) && ExpressionGrammar.find(name) == null) {
                throw new Refusal(at, name + " cannot stand under " + operator + ". Use it by itself, or under $not.");
            }
            meant = ExpressionGrammar.find(name) == null ? null : "{" + quote(name) + ": ...}";
        } else if (operand instanceof BsonString text && isReference(text.getValue(), operator, work)) {
            meant = quote(text.getValue());
        }
        if (meant != null) {
            throw new Refusal(
                    at,
                    meant + " would be compared as a plain value here. Write {\"$expr\": {\"" + operator + "\": ["
                            + quote("$" + path) + ", " + meant + "]}}.");
        }
    }

    /** Text that starts with one $ is a value like any other, unless it bounds a range and names a field. */
    private static boolean isReference(String text, String operator, ClauseCheck work) {
        if (text.startsWith("$$")) {
            return text.equals("$$NOW") || work.variables().find(FieldPaths.root(text.substring(2))) != null;
        }
        return text.startsWith("$")
                && FilterSyntax.isRange(operator)
                && work.document().fields().containsKey(FieldPaths.root(text.substring(1)));
    }

    /**
     * Text that is not of a field's declared type, such as "yesterday" for a date, bounds no range. But a document may
     * hold that very text, so a filter on equality is asked first.
     */
    static void inLiteral(BsonValue literal, Shape target, boolean isEquality, ClauseCheck check, Location at) {
        Refusal advice = LiteralMeanings.misfit(literal, target, at);
        if (advice != null && isEquality && check.picksRows() && target.isDeclared()) {
            check.adviseIfEmpty(advice);
        } else if (advice != null) {
            throw advice;
        }
    }

    static void inPattern(String pattern, Location at) {
        if (pattern.startsWith("/") && SLASHED.matcher(pattern).matches()) {
            throw new Refusal(
                    at,
                    "Write the pattern without its slashes, and its flags under $options. To match a slash at the"
                            + " start, write [/].");
        }
    }

    static void inPatternTarget(Field field, Location at) {
        FieldType type = field.shape().type();
        if (field.shape().isDeclared() && (type == FieldType.DATE || type == FieldType.OBJECT_ID)) {
            throw new Refusal(
                    at,
                    "A pattern matches only text, and " + quote(field.name()) + " is of type " + type.label()
                            + ". Use a range, with $gte and $lt.");
        }
    }

    static void inSum(String operator, BsonValue operand, Shape document, Location at) {
        if (operand instanceof BsonString text && document.fields().containsKey(FieldPaths.root(text.getValue()))) {
            throw new Refusal(
                    at,
                    operator + " would ignore the text " + quote(text.getValue()) + ". For the field, write "
                            + quote("$" + text.getValue()) + ".");
        }
    }

    static void inExpression(BsonValue operand, BsonValue literal, Location at) {
        if (literal.isDateTime() && operand instanceof BsonDocument call && call.containsKey("$dateToString")) {
            throw new Refusal(
                    at,
                    "$dateToString gives text, which never equals a date. Compare it with text in the same format.");
        }
    }
}

package dev.porthole.query.check;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.FilterSyntax;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.hazard.Patterns;
import dev.porthole.query.Stage.Hazard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Checks a filter in the query language. */
final class FilterCheck {
    static final String EXAMPLE = "{\"status\": \"paid\"}";

    private final ClauseCheck work;

    FilterCheck(ClauseCheck work) {
        this.work = work;
    }

    /** @param prefix the array whose elements the filter is about, with a final dot */
    BsonDocument filter(BsonValue filter, String prefix, Location at) {
        List<BsonDocument> clauses = new ArrayList<>();
        Operands.document(filter, at, EXAMPLE)
                .forEach((key, value) -> clauses.add(clause(key, value, prefix, at.key(key))));
        return Bson.all(clauses);
    }

    BsonDocument clause(String key, BsonValue value, String prefix, Location at) {
        if (!key.startsWith("$")) {
            return condition(key, value, prefix, at);
        } else if (!prefix.isEmpty() && Bson.DB_REF.contains(key)) {
            return DbRefCondition.withPlainValues(condition(key, value, prefix, at), key, prefix, at);
        } else if (Bson.LOGICAL.contains(key)) {
            BsonArray branches = branches(value, at);
            for (int i = 0; i < branches.size(); i++) {
                branches.set(i, filter(branches.get(i), prefix, at.index(i)));
            }
            return doc(key, branches);
        } else if (!FilterSyntax.TOP_LEVEL.contains(key)) {
            throw FilterGrammar.unknownAtTop(key, at);
        } else if (!prefix.isEmpty() && (key.equals("$expr") || key.equals("$jsonSchema"))) {
            throw new Refusal(at, key + " cannot stand inside $elemMatch. Use $expr with $filter at the top.");
        }
        switch (key) {
            case "$expr" -> {
                return doc(key, ExpressionCheck.check(work, value, at).value());
            }
            case "$jsonSchema" -> new SchemaCheck(work).check(value, at);
            case "$sampleRate" -> {
                work.markRandom();
                work.markNeedsProjection();
            }
            default -> {}
        }
        return doc(key, value);
    }

    static BsonArray branches(BsonValue value, Location at) {
        BsonArray branches = Operands.array(value, at, "filters");
        if (branches.isEmpty()) {
            throw new Refusal(at, "The list of filters is empty. Add one, or leave the operator out.");
        }
        return branches;
    }

    private BsonDocument condition(String key, BsonValue value, String prefix, Location at) {
        Field field = work.locate(prefix + key, at);
        if (value.isRegularExpression()) {
            test(field, "$regex", value, at);
            return doc(key, value);
        }
        BsonDocument operators;
        if (FilterSyntax.hasOperators(value)) {
            operators = operators(value.asDocument(), field, prefix + key, at);
        } else {
            work.leniency().checkEquality(key, value, at);
            test(field, "$eq", value, at);
            operators = doc("$eq", value);
        }
        if (!field.shape().isWhole() && !isSearchOfElements(operators)) {
            work.markNeedsProjection();
        }
        return work.leniency().condition(key, field.shape(), operators, at);
    }

    /** The one test that gives the same result on a partly readable array as on its projection. */
    private static boolean isSearchOfElements(BsonDocument operators) {
        return operators.size() == 1
                && operators.get("$elemMatch") instanceof BsonDocument body
                && !FilterSyntax.testsElementItself(body);
    }

    private BsonDocument operators(BsonDocument operators, Field field, String path, Location at) {
        for (Map.Entry<String, BsonValue> entry : operators.entrySet()) {
            String name = entry.getKey();
            Location here = at.key(name);
            BsonValue operand = FilterGrammar.operand(name, entry.getValue(), here);
            if (name.equals("$elemMatch")) {
                operand = elementMatch(operand.asDocument(), field, path, here);
            } else if (name.equals("$not") && operand.isDocument()) {
                operators(operand.asDocument(), field, path, here);
            } else if (name.equals("$all")) {
                all(operand.asArray(), field, path, here);
            } else {
                test(field, name, operand, here);
            }
            entry.setValue(operand);
        }
        if (operators.containsKey("$options") && !operators.containsKey("$regex")) {
            throw new Refusal(at.key("$options"), "$options needs a $regex beside it.");
        } else if (operators.containsKey("$regex") && !Patterns.isTame(operators)) {
            work.mark(Hazard.SENSITIVE);
        }
        return operators;
    }

    private BsonDocument elementMatch(BsonDocument body, Field field, String path, Location at) {
        if (FilterSyntax.testsElementItself(body)) {
            return operators(body, field, path, at);
        }
        if (body.isEmpty()) {
            work.requireFilterable(field, at);
        }
        if (work.isMasked(field)) {
            work.markNeedsProjection();
        }
        return filter(body, path + ".", at);
    }

    private void all(BsonArray items, Field field, String path, Location at) {
        if (items.isEmpty()) {
            work.requireFilterable(field, at);
        }
        for (int i = 0; i < items.size(); i++) {
            BsonValue item = items.get(i);
            if (!FilterSyntax.hasOperators(item)) {
                test(field, "$in", item, at.index(i));
            } else if (isElementMatchAlone(item.asDocument())) {
                operators(item.asDocument(), field, path, at.index(i));
            } else {
                throw new Refusal(at.index(i), "$all takes values, or {\"$elemMatch\": ...} objects.");
            }
        }
    }

    private static boolean isElementMatchAlone(BsonDocument operators) {
        return operators.size() == 1 && operators.containsKey("$elemMatch");
    }

    private void test(Field field, String name, BsonValue operand, Location at) {
        work.requireFilterable(field, at);
        work.leniency().checkTest(field, name, operand, work, at);
        for (BsonValue value : operand instanceof BsonArray list ? list : List.of(operand)) {

            if (value.isRegularExpression() && !Patterns.isTame(value)) {
                work.mark(Hazard.SENSITIVE);
            }
            // Whether these match depends on the array elements that the projection drops.
            if (field.isInPart() && FilterSyntax.matchesMissing(value)) {
                work.markNeedsProjection();
            }
        }
        if (!field.shape().isWhole()) {
            work.markNeedsProjection();
        }
    }
}

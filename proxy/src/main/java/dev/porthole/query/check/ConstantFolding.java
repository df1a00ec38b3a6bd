package dev.porthole.query.check;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.query.check.ExpressionGrammar.Nature;
import dev.porthole.query.check.ExpressionGrammar.Operator;
import dev.porthole.query.check.Variables.Variable;
import java.util.IdentityHashMap;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * Tells which expressions MongoDB evaluates once, before it reads a document, so that whether they fail depends on no
 * document. It judges the expression as it is sent: a constant inside {@code $let} or {@code $cond} does not fold.
 */
final class ConstantFolding {
    /** Each call is asked about before the one around it, which would otherwise walk it again. */
    private final IdentityHashMap<BsonValue, Boolean> known = new IdentityHashMap<>(4);

    boolean folds(BsonValue call, Variables variables) {
        boolean folds = isConstant(call, variables);
        known.put(call, folds);
        return folds;
    }

    private boolean isConstant(BsonValue expression, Variables variables) {
        Boolean answer = known.get(expression);
        if (answer != null) {
            return answer;
        }
        if (expression instanceof BsonArray items) {
            return items.stream().allMatch(item -> isConstant(item, variables));
        } else if (expression instanceof BsonDocument document) {
            String name = Bson.isOperator(document) ? document.getFirstKey() : "";
            Operator operator = ExpressionGrammar.find(name);
            boolean foldsItself = name.isEmpty() || (operator != null && operator.nature() == Nature.FOLDS);
            return name.equals("$literal")
                    || (foldsItself && document.values().stream().allMatch(part -> isConstant(part, variables)));
        }
        String text = expression.isString() ? expression.asString().getValue() : "";
        Variable variable = text.startsWith("$$") ? variables.find(FieldPaths.root(text.substring(2))) : null;
        return variable != null ? variable.fixed() : !text.startsWith("$");
    }
}

package dev.porthole.guard;

import dev.porthole.command.Bson;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonRegularExpression;
import org.bson.BsonValue;

/** Charges the work of a checked filter on the values that the query has made. */
record FilterGrowth(ExpressionGrowth expressions) {
    void charge(BsonDocument filter) {
        filter.forEach((key, value) -> {
            if (key.equals("$expr")) {
                expressions.of(value);
            } else if (Bson.LOGICAL.contains(key)) {
                value.asArray().forEach(branch -> charge(branch.asDocument()));
            } else if (!key.startsWith("$")) {
                test(key, value);
            }
        });
    }

    private void test(String path, BsonValue condition) {
        Extent field = expressions.row().at(path);
        expressions.budget().spendEffort(field.nodes());
        expressions.budget().work(
                field.size().made() + stepsOf(condition, field.size().made(), field.longestText()),
                "a filter on a generated value");
    }

    /** Each operator reads the whole field, and each pattern every text in it. */
    private static double stepsOf(BsonValue condition, double bytes, double text) {
        double steps = 0;
        BsonRegularExpression pattern = Patterns.of(condition);
        if (pattern != null) {
            steps = Math.max(1, bytes / (text + Extent.VALUE_BYTES)) * Backtracking.steps(pattern, text);
        }
        if (condition instanceof BsonDocument operators) {
            int tests = operators.size() + (operators.get("$all") instanceof BsonArray each ? each.size() : 0);
            steps += tests * bytes;
            for (BsonValue operand : operators.values()) {
                steps += stepsOf(operand, bytes, text);
            }
        } else if (condition instanceof BsonArray items) {
            for (BsonValue item : items) {
                steps += stepsOf(item, bytes, text);
            }
        }
        return steps;
    }

}

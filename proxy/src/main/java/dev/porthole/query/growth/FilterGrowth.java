package dev.porthole.query.growth;

import dev.porthole.command.Bson;
import dev.porthole.hazard.Patterns;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonValue;

/** Charges the work of a checked filter on the values that the query has made. */
record FilterGrowth(ExpressionGrowth expressions) {
    private static final String MAKER = "a filter on a generated value";
    private static final Set<String> READ_NOTHING = Set.of("$comment", "$sampleRate", "$alwaysTrue", "$alwaysFalse");

    /** A number in a path can be a position in an array, which {@link Extent#at} does not follow. */
    private static final Pattern POSITION = Pattern.compile("(?:^|\\.)\\d++(?:\\.|$)");

    /** A value under test, with its size, its longest text and the number of its texts worked out once. */
    private record Subject(GrowthBudget budget, Extent value, double bytes, double text, double texts) {
        void read(double times) {
            budget.work(times * bytes, MAKER);
        }

        void search(BsonRegularExpression pattern) {
            double longTexts = Math.clamp(bytes / (text + Extent.VALUE_BYTES), 1, texts);
            budget.backtrack(texts * Backtracking.stepsOnAnyText(pattern), "a pattern in a filter");
            budget.work(longTexts * Backtracking.steps(pattern, text), MAKER);
        }
    }

    void charge(BsonDocument filter) {
        filter.forEach((key, value) -> {
            if (key.equals("$expr")) {
                expressions.of(value);
            } else if (Bson.LOGICAL.contains(key)) {
                value.asArray().forEach(branch -> charge(branch.asDocument()));
            } else if (!key.startsWith("$")) {
                condition(value, subject(expressions.row(), key));
            } else if (key.equals("$jsonSchema")) {
                schema(value, expressions.row());
            } else if (!READ_NOTHING.contains(key)) {
                anything(value, subject(expressions.row()));
            }
        });
    }

    private Subject subject(Extent parent, String path) {
        Matcher position = POSITION.matcher(path);
        String names = position.find() ? path.substring(0, position.start()) : path;
        return subject(names.isEmpty() ? parent : parent.at(names));
    }

    private Subject subject(Extent value) {
        expressions.budget().spendEffort(value.nodes());
        Subject subject =
                new Subject(expressions.budget(), value, value.size().made(), value.longestText(), value.leaves());
        subject.read(1);
        return subject;
    }

    /** Each operator reads the whole field, and each pattern every text in it. */
    private void condition(BsonValue condition, Subject field) {
        BsonRegularExpression pattern = Patterns.of(condition);
        if (pattern != null) {
            field.search(pattern);
        }
        if (condition instanceof BsonDocument operators) {
            field.read(operators.size() + (operators.get("$all") instanceof BsonArray each ? each.size() : 0));
            operators.forEach((name, operand) -> {
                if (!name.startsWith("$")) {
                    condition(operand, subject(field.value(), name));
                } else if (pattern == null || !name.equals("$regex")) {
                    condition(operand, field);
                }
            });
        } else if (condition instanceof BsonArray items) {
            items.forEach(item -> condition(item, field));
        }
    }

    /** A schema that names a field reads only that one. */
    private void schema(BsonValue schema, Extent value) {
        Subject whole = subject(value);
        if (!(schema instanceof BsonDocument keywords)) {
            return;
        }
        keywords.forEach((keyword, operand) -> {
            switch (keyword) {
                case "properties" -> operand.asDocument().forEach((name, inner) -> schema(inner, value.field(name)));
                case "allOf", "anyOf", "oneOf", "not" ->
                    (operand instanceof BsonArray each ? each : List.of(operand))
                            .forEach(inner -> schema(inner, value));
                case "enum", "required" -> whole.read(operand instanceof BsonArray each ? each.size() : 1);
                case "uniqueItems" -> whole.read(OperatorGrowth.STEPS_TO_SORT_A_BYTE);
                case "title", "description" -> {}
                default -> anything(Bson.doc(keyword, operand), whole);
            }
        });
    }

    /** What has no rule of its own reads the whole value for each of its parts, and any text in it may be a pattern. */
    private static void anything(BsonValue part, Subject value) {
        value.read(1);
        switch (part) {
            case BsonDocument members ->
                members.forEach((name, member) -> {
                    anything(Bson.text(name), value);
                    anything(member, value);
                });
            case BsonArray items -> items.forEach(item -> anything(item, value));
            case BsonString text ->
                value.search(new BsonRegularExpression(text.getValue().replace('\0', '_')));
            case BsonRegularExpression pattern -> value.search(pattern);
            default -> {}
        }
    }
}

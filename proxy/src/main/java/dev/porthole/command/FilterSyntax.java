package dev.porthole.command;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonValue;

/** How MongoDB reads the parts of a filter. */
public final class FilterSyntax {
    /** The operators that stand beside field names. */
    public static final List<String> TOP_LEVEL = List.of(
            "$and", "$or", "$nor", "$expr", "$jsonSchema", "$comment", "$sampleRate", "$alwaysTrue", "$alwaysFalse");

    private static final Set<String> RANGES = Set.of("$gt", "$gte", "$lt", "$lte");

    private FilterSyntax() {}

    public static boolean isRange(String name) {
        return RANGES.contains(name);
    }

    /** Whether a comparison with this value can hold for a document that lacks the field. */
    public static boolean matchesMissing(BsonValue value) {
        return switch (value.getBsonType()) {
            case NULL, UNDEFINED, MIN_KEY, MAX_KEY -> true;
            default -> false;
        };
    }

    /** Whether the value of a field in a filter is a set of operators, and not a value to equal. */
    public static boolean hasOperators(BsonValue value) {
        return Bson.isOperator(value)
                && !Bson.DB_REF.contains(value.asDocument().getFirstKey());
    }

    /** Whether the body of an {@code $elemMatch} is about each element, and not about its fields. */
    public static boolean testsElementItself(BsonDocument body) {
        return hasOperators(body) && !TOP_LEVEL.contains(body.getFirstKey());
    }

    /** Whether the filter confines the path to one key of an index. */
    public static boolean pins(BsonDocument filter, String path) {
        return anyCondition(
                filter,
                path,
                test -> isOneKey(hasOperators(test) ? test.asDocument().get("$eq", BsonNull.VALUE) : test));
    }

    /** Whether a condition on the path, which every match must meet, passes the test. */
    public static boolean anyCondition(BsonDocument filter, String path, Predicate<BsonValue> test) {
        BsonValue condition = filter.get(path);
        return (condition != null && test.test(condition))
                || (filter.get("$and") instanceof BsonArray all
                        && all.stream().anyMatch(part -> anyCondition(part.asDocument(), path, test)));
    }

    /** Every distinct test that could bound a scan by the path, each as one operator with its operand. */
    public static Set<BsonDocument> testsOn(BsonDocument filter, String path) {
        Set<BsonDocument> tests = new HashSet<>();
        filter.forEach((key, value) -> {
            if (key.equals("$and") || key.equals("$or")) {
                value.asArray().forEach(branch -> tests.addAll(testsOn(branch.asDocument(), path)));
            } else if (key.equals("$nor")
                    && !testsOn(Bson.doc("$or", value), path).isEmpty()) {
                tests.add(Bson.doc(key, value));
            } else if (FieldPaths.covers(key, path)) {
                (hasOperators(value) ? value.asDocument() : Bson.doc("$eq", value))
                        .forEach((name, operand) -> tests.add(Bson.doc(name, operand)));
            }
        });
        return tests;
    }

    /** Whether a field's condition holds only where the field has a value other than null, and a scan for it meets no null key. */
    public static boolean needsAValue(BsonValue condition) {
        if (!hasOperators(condition)) {
            return isAValue(condition);
        }
        return condition.asDocument().entrySet().stream().anyMatch(test -> switch (test.getKey()) {
            case "$eq", "$gt", "$gte", "$lt", "$lte", "$regex" -> isAValue(test.getValue());
            case "$in" -> test.getValue().asArray().stream().allMatch(FilterSyntax::isAValue);
            default -> false;
        });
    }

    /** The bounds of a scan for an array take in its first element, or every key. */
    private static boolean isAValue(BsonValue value) {
        return !matchesMissing(value) && !value.isArray();
    }

    private static boolean isOneKey(BsonValue value) {
        return isAValue(value) && !value.isRegularExpression();
    }
}

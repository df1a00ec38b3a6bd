package dev.porthole.hazard;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * The fields in which a caller may have put equal numbers that look different, as 1 and 1.0 do, or 1e40 and -1e40. A
 * group keeps or adds them in their order, and a sort leaves them in it, so either would show that order.
 *
 * @param all whether that holds for every field
 */
public record ComputedNumbers(Set<String> roots, boolean all) {
    public static final ComputedNumbers NONE = new ComputedNumbers(Set.of(), false);
    public static final ComputedNumbers ALL = new ComputedNumbers(Set.of(), true);

    private static final Pattern GIVES_INTEGER = Pattern.compile(
            "\\$(cmp|size|toInt|year|month|week|dayOf.+|iso.+|hour|minute|(milli)?second|strLen.+|indexOf.+)");
    private static final Pattern GIVES_NO_NUMBER = Pattern.compile(
            "\\$(eq|ne|[gl]te?|and|or|not|in|is(Array|Number)|type|concat|to(Lower|Upper|String|Bool|Date|ObjectId)|substr.*|[lr]?trim|replace(One|All)|regexMatch|date(Add|Subtract|Trunc|ToString|FromParts))");

    /** Where the numbers in a result can come from. */
    private enum Source {
        NONE,
        INTEGERS,
        ONE_VALUE,
        SEVERAL;

        Source or(Source other) {
            return this == NONE ? other : other == NONE || (this == INTEGERS && other == INTEGERS) ? this : SEVERAL;
        }
    }

    public boolean any() {
        return all || !roots.isEmpty();
    }

    public ComputedNumbers with(String path) {
        Set<String> more = new HashSet<>(roots);
        more.add(FieldPaths.root(path));
        return new ComputedNumbers(more, all);
    }

    /** For a stage that reads no other collection. */
    public ComputedNumbers after(String stage, BsonValue body) {
        return switch (stage) {
            case "$match", "$sort", "$limit", "$skip", "$sample", "$unwind", "$unset", "$redact", "$count" -> this;
            case "$project", "$addFields", "$group", "$replaceWith" -> {
                if (!(body instanceof BsonDocument fields) || Bson.isOperator(fields)) {
                    yield ALL;
                }
                ComputedNumbers after = this;
                for (Map.Entry<String, BsonValue> field : fields.entrySet()) {
                    after = areIn(field.getValue()) ? after.with(field.getKey()) : after;
                }
                yield after;
            }
            default -> ALL;
        };
    }

    /** Whether the key or the operand of an accumulator holds any. */
    public boolean reach(String stage, BsonValue body) {
        if (!(body instanceof BsonDocument options)) {
            return false;
        }
        boolean isGroup = stage.equals("$group");
        return areIn(options.get(isGroup ? Bson.ID : "groupBy", options))
                || (isGroup ? options : options.getDocument("output", new BsonDocument()))
                        .entrySet().stream()
                                .filter(output -> !output.getKey().equals(Bson.ID))
                                .anyMatch(output -> output.getValue().asDocument().values().stream()
                                        .anyMatch(this::areIn));
    }

    private boolean areIn(BsonValue expression) {
        return sourceOf(expression) == Source.SEVERAL;
    }

    private Source sourceOf(BsonValue expression) {
        if (expression instanceof BsonString text) {
            if (!text.getValue().startsWith("$") || text.equals(Bson.REMOVE)) {
                return Source.NONE;
            }
            String root = FieldPaths.root(text.getValue().substring(1));
            return all || roots.contains(root) || (root.equals("$ROOT") && any()) ? Source.SEVERAL : Source.ONE_VALUE;
        } else if (Bson.isOperator(expression)) {
            String name = expression.asDocument().getFirstKey();
            return sourceOf(name, expression.asDocument().get(name, expression));
        } else if (expression.isDocument() || expression.isArray()) {
            Collection<BsonValue> parts = expression instanceof BsonArray items
                    ? items
                    : expression.asDocument().values();
            return parts.stream().anyMatch(this::areIn) ? Source.SEVERAL : Source.ONE_VALUE;
        }
        return expression.isInt32() ? Source.INTEGERS : expression.isNumber() ? Source.ONE_VALUE : Source.NONE;
    }

    private Source sourceOf(String operator, BsonValue operand) {
        List<BsonValue> arguments = operand instanceof BsonArray list ? list : List.of(operand);
        return switch (operator) {
            case "$literal" -> Source.ONE_VALUE;
            case "$ifNull" -> either(arguments);
            case "$cond" ->
                either(
                        operand instanceof BsonDocument named
                                ? List.of(named.get("then", named), named.get("else", named))
                                : arguments.subList(1, arguments.size()));
            case "$arrayElemAt" -> arguments.getLast().isNumber() ? sourceOf(arguments.getFirst()) : Source.SEVERAL;
            default ->
                GIVES_NO_NUMBER.matcher(operator).matches()
                        ? Source.NONE
                        : GIVES_INTEGER.matcher(operator).matches() ? Source.INTEGERS : Source.SEVERAL;
        };
    }

    private Source either(List<BsonValue> branches) {
        return branches.stream().map(this::sourceOf).reduce(Source.NONE, Source::or);
    }
}

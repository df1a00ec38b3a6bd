package dev.porthole.plan;

import dev.porthole.command.Bson;
import dev.porthole.command.FilterSyntax;
import dev.porthole.hazard.Patterns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonValue;

/** How far a filter pins down each field, which tells what an index can do for it. */
final class Constraints {
    /** From the tightest to the loosest. */
    enum Bound {
        POINT,
        /** A few values, whose index scans MongoDB can merge in order. */
        POINTS,
        RANGE,
        /** Bounded in some branches of an {@code $or}, but not in all. */
        SCATTERED,
        /** Tested in a way that leaves most of an index to scan. */
        LOOSE,
        FREE;

        boolean narrows() {
            return compareTo(RANGE) <= 0;
        }

        boolean isPoints() {
            return compareTo(POINTS) <= 0;
        }

        Bound and(Bound other) {
            return compareTo(other) <= 0 ? this : other;
        }
    }

    private static final int FEW = 12;

    private final Map<String, Bound> bounds = new HashMap<>();
    private final List<List<Constraints>> alternatives = new ArrayList<>();

    private final Map<String, Integer> mentions = new HashMap<>();
    private final Set<BsonDocument> equalities = new HashSet<>();
    private final Set<String> scoped = new HashSet<>();

    /** Whether at most one condition names the path. Of several on an array, MongoDB may bound a scan by any one. */
    boolean boundsOneWay(String path) {
        return on(path) != Bound.SCATTERED && mentions.getOrDefault(path, 0) <= 1;
    }

    /** The paths that the caller's conditions name, and the scope does not. */
    List<String> callersPaths() {
        return bounds.keySet().stream().filter(path -> !scoped.contains(path)).toList();
    }

    /** Before any other condition. */
    void addScope(BsonDocument scope) {
        add(scope);
        scoped.addAll(bounds.keySet());
    }

    Bound on(String path) {
        return bounds.getOrDefault(path, Bound.FREE);
    }

    /** Whether every match can be found through the fields that are indexed. */
    boolean isServedBy(Predicate<String> indexed) {
        return bounds.entrySet().stream().anyMatch(field -> field.getValue().narrows() && indexed.test(field.getKey()))
                || alternatives.stream()
                        .anyMatch(branches -> branches.stream().allMatch(branch -> branch.isServedBy(indexed)));
    }

    void add(String path, Bound bound) {
        bounds.merge(path, bound, Bound::and);
        mentions.merge(path, 1, Integer::sum);
    }

    void add(BsonDocument filter) {
        add(filter, "");
    }

    private void add(BsonDocument filter, String prefix) {
        filter.forEach((key, value) -> {
            switch (key) {
                case "$and" -> value.asArray().forEach(branch -> add(branch.asDocument(), prefix));
                case "$or" -> addEither(value.asArray(), (branch, into) -> into.add(branch.asDocument(), prefix));
                case "$nor" -> {
                    Constraints negated = new Constraints();
                    value.asArray().forEach(branch -> negated.add(branch.asDocument(), prefix));
                    negated.bounds.keySet().forEach(path -> add(path, Bound.LOOSE));
                }
                case "$expr" -> {
                    addExpression(value);
                    mention(value);
                }

                default -> addField(prefix + key, value);
            }
        });
    }

    private void addEither(BsonArray branches, BiConsumer<BsonValue, Constraints> reader) {
        List<Constraints> read = new ArrayList<>();
        Map<String, Integer> narrowedIn = new HashMap<>();
        for (BsonValue branch : branches) {
            Constraints constraints = new Constraints();
            reader.accept(branch, constraints);
            read.add(constraints);

            constraints.bounds.forEach((path, bound) -> {
                boolean inAll = bound.narrows() && narrowedIn.merge(path, 1, Integer::sum) == branches.size();
                add(path, inAll ? Bound.RANGE : bound == Bound.LOOSE ? Bound.LOOSE : Bound.SCATTERED);
            });
        }
        alternatives.add(read);
    }

    /** MongoDB simplifies expressions, so any path in one may end up in a comparison that an index serves. */
    private void mention(BsonValue expression) {
        if (expression instanceof BsonDocument call) {
            call.values().forEach(this::mention);
        } else if (expression instanceof BsonArray items) {
            items.forEach(this::mention);
        } else if (readsFields(expression)) {
            add(expression.asString().getValue().substring(1), Bound.LOOSE);
        }
    }

    /** A choice that no field decides is made before the scan, so each outcome may be served by an index. */
    private void addChoice(BsonDocument choice) {
        BsonArray outcomes = Bson.list(choice.get("default", Bson.ZERO));
        for (BsonValue branch : choice.getArray("branches", new BsonArray())) {
            if (!(branch instanceof BsonDocument parts) || readsFields(parts.get("case", Bson.ZERO))) {
                return;
            }
            outcomes.add(parts.get("then", Bson.ZERO));
        }
        addEither(outcomes, (outcome, into) -> into.addExpression(outcome));
    }

    private void addExpression(BsonValue expression) {
        if (expression instanceof BsonDocument call && call.get("$switch") instanceof BsonDocument choice) {
            addChoice(choice);
            return;
        }
        if (!(expression instanceof BsonDocument call)
                || call.isEmpty()
                || !(call.get(call.getFirstKey()) instanceof BsonArray arguments)) {
            return;
        }
        String name = call.getFirstKey();
        if (name.equals("$and")) {
            arguments.forEach(this::addExpression);
        } else if (name.equals("$or")) {
            addEither(arguments, (branch, into) -> into.addExpression(branch));
        } else {
            List<String> paths = arguments.stream()
                    .filter(argument -> argument.isString() && readsFields(argument))
                    .map(argument -> argument.asString().getValue())
                    .toList();
            boolean narrows =
                    arguments.stream().filter(Constraints::readsFields).count() == 1
                            && (name.equals("$eq") || FilterSyntax.isRange(name));
            paths.forEach(path -> add(path.substring(1), narrows ? Bound.RANGE : Bound.LOOSE));
        }
    }

    private static boolean readsFields(BsonValue expression) {
        if (expression instanceof BsonDocument call) {
            return !call.containsKey("$literal") && call.values().stream().anyMatch(Constraints::readsFields);
        } else if (expression instanceof BsonArray items) {
            return items.stream().anyMatch(Constraints::readsFields);
        }
        return expression instanceof BsonString text
                && text.getValue().startsWith("$")
                && !text.getValue().startsWith("$$");
    }

    private void addField(String path, BsonValue condition) {
        if (!FilterSyntax.hasOperators(condition)) {
            addEquality(path, condition);
            return;
        }
        condition.asDocument().forEach((name, operand) -> {
            switch (name) {
                case "$eq" -> addEquality(path, operand);
                case "$in" -> add(path, ofValues(operand.asArray()));
                case "$regex" -> add(path, ofPattern(condition));
                case "$gt", "$gte", "$lt", "$lte", "$all", "$geoWithin", "$geoIntersects" -> add(path, Bound.RANGE);
                case "$elemMatch" -> {
                    Constraints element = new Constraints();
                    if (FilterSyntax.testsElementItself(operand.asDocument())) {
                        element.addField(path, operand);
                    } else {
                        element.add(operand.asDocument(), path + ".");
                    }
                    element.bounds.forEach((inner, bound) -> add(inner, bound.narrows() ? Bound.RANGE : bound));
                }
                default -> add(path, Bound.LOOSE);
            }
        });
    }

    /** A caller often repeats what the scope says. */
    private void addEquality(String path, BsonValue value) {
        if (equalities.add(Bson.doc(path, value))) {
            add(path, ofValue(value));
        }
    }

    private static Bound ofValues(BsonArray values) {
        Bound loosest = values.size() == 1 ? Bound.POINT : values.size() <= FEW ? Bound.POINTS : Bound.RANGE;
        for (BsonValue value : values) {
            Bound bound = ofValue(value);
            loosest = bound.compareTo(loosest) > 0 ? bound : loosest;
        }
        return loosest;
    }

    private static Bound ofValue(BsonValue value) {
        return switch (value.getBsonType()) {
            case REGULAR_EXPRESSION -> ofPattern(value);
            // Each of these stands for more than one index key.
            case NULL, UNDEFINED, ARRAY -> Bound.RANGE;
            default -> Bound.POINT;
        };
    }

    private static Bound ofPattern(BsonValue regex) {
        BsonRegularExpression pattern = Patterns.of(regex);
        return pattern != null && Patterns.hasFixedStart(pattern) ? Bound.RANGE : Bound.LOOSE;
    }
}

package dev.porthole.query.lenient;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.FilterSyntax;
import dev.porthole.command.Location;
import dev.porthole.query.check.Shape;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.BsonValue;

/** Widens the checked condition on one field to every reading of its literals. A negation excludes them all. */
final class FilterMeanings {
    private final String key;
    private final Shape shape;
    private final Location at;

    FilterMeanings(String key, Shape shape, Location at) {
        this.key = key;
        this.shape = shape;
        this.at = at;
    }

    BsonDocument filter(BsonDocument operators) {
        if (operators.size() == 1) {
            Map.Entry<String, BsonValue> only = operators.entrySet().iterator().next();
            if (!FilterSyntax.isRange(only.getKey())) {
                return widened(only.getKey(), only.getValue());
            }
        }
        BsonDocument kept = new BsonDocument();
        BsonDocument ranges = new BsonDocument();
        List<BsonDocument> parts = new ArrayList<>();
        operators.forEach((name, operand) -> {
            if (FilterSyntax.isRange(name)) {
                ranges.put(name, operand);
            } else {
                add(widened(name, operand), kept, parts);
            }
        });
        if (!ranges.isEmpty()) {
            add(Bson.any(byType(ranges).stream().map(this::range).toList()), kept, parts);
        }
        if (!kept.isEmpty()) {
            parts.add(0, on(kept));
        }
        return Bson.all(parts);
    }

    private BsonDocument widened(String name, BsonValue operand) {
        return switch (name) {
            case "$eq", "$ne", "$in", "$nin" -> on(membership(name, operand));
            case "$all" -> allOf(operand.asArray());
            case "$not" -> operand.isDocument() ? not(filter(operand.asDocument())) : on(doc(name, operand));
            case "$elemMatch" -> elementMatch(operand.asDocument());
            default -> on(doc(name, operand));
        };
    }

    private void add(BsonDocument filter, BsonDocument kept, List<BsonDocument> parts) {
        if (isOnKey(filter) && filter.getDocument(key).keySet().stream().noneMatch(kept::containsKey)) {
            kept.putAll(filter.getDocument(key));
        } else {
            parts.add(filter);
        }
    }

    private boolean isOnKey(BsonDocument filter) {
        return filter.size() == 1 && Bson.isOperator(filter.get(key, Bson.ZERO));
    }

    private BsonDocument on(BsonDocument operators) {
        return doc(key, operators);
    }

    private BsonDocument not(BsonDocument filter) {
        return isOnKey(filter) && !filter.getDocument(key).containsKey("$not")
                ? on(doc("$not", filter.getDocument(key)))
                : Bson.call("$nor", filter);
    }

    private BsonDocument membership(String name, BsonValue operand) {
        boolean listed = name.equals("$in") || name.equals("$nin");
        BsonArray values = new BsonArray();
        for (BsonValue literal : listed ? operand.asArray() : List.of(operand)) {
            values.addAll(LiteralMeanings.equalTo(literal, shape));
        }
        if (!listed && values.size() == 1) {
            return doc(name, values.get(0));
        }
        return doc(name.startsWith("$n") ? "$nin" : "$in", values);
    }

    /** {@code $all} is the conjunction of its items, and of none it matches nothing. */
    private BsonDocument allOf(BsonArray items) {
        if (items.isEmpty()) {
            return on(doc("$all", items));
        }
        List<BsonDocument> each = new ArrayList<>();
        for (BsonValue item : items) {
            each.add(
                    item.isRegularExpression()
                            ? doc(key, item)
                            : filter(FilterSyntax.hasOperators(item) ? item.asDocument() : doc("$eq", item)));
        }
        return Bson.all(each);
    }

    /** The bounds as written, then once for each other type that they can be read as. A range keeps to its type. */
    private List<BsonDocument> byType(BsonDocument ranges) {
        BsonDocument written = new BsonDocument();
        Map<BsonType, BsonDocument> others = new EnumMap<>(BsonType.class);
        ranges.forEach((name, bound) -> {
            List<BsonValue> readings = LiteralMeanings.of(bound, shape);
            written.put(name, readings.get(0));
            for (BsonValue other : readings.subList(1, readings.size())) {
                others.computeIfAbsent(
                                other.isNumber() ? BsonType.DOUBLE : other.getBsonType(), t -> new BsonDocument())
                        .put(name, other);
            }
        });
        List<BsonDocument> variants = new ArrayList<>(List.of(written));
        for (BsonDocument variant : others.values()) {
            written.forEach(variant::putIfAbsent);
            variants.add(variant);
        }
        return variants;
    }

    /**
     * A double and its decimal twin differ by less than one step between doubles. So the decimal is the right bound for
     * both types, but for the one double at the edge, which is then let in or kept out by itself.
     */
    private BsonDocument range(BsonDocument bounds) {
        BsonDocument outer = new BsonDocument();
        List<BsonDocument> parts = new ArrayList<>(List.of(on(outer)));
        bounds.forEach((name, bound) -> {
            BsonDecimal128 twin = LiteralMeanings.decimalTwin(bound, shape);
            if (twin == null || !misjudgesEdge(name, bound)) {
                outer.put(name, twin == null ? bound : twin);
            } else if (isStrict(name)) {
                outer.put(name, twin);
                parts.add(Bson.call("$or", on(doc(name, bound)), on(doc("$ne", bound))));
            } else {
                outer.put(name, bound);
                parts.add(Bson.call("$or", on(doc(name, twin)), on(doc("$eq", bound))));
            }
        });
        return Bson.all(parts);
    }

    private static boolean misjudgesEdge(String name, BsonValue bound) {
        boolean twinIsGreater = LiteralMeanings.twinOrder(bound.asDouble().getValue()) > 0;
        return twinIsGreater == (name.equals("$gte") || name.equals("$lt"));
    }

    private static boolean isStrict(String name) {
        return name.equals("$gt") || name.equals("$lt");
    }

    private BsonDocument elementMatch(BsonDocument body) {
        if (!FilterSyntax.testsElementItself(body)) {
            return on(doc("$elemMatch", body));
        }
        return Bson.any(element(body).stream()
                .map(variant -> on(doc("$elemMatch", variant)))
                .toList());
    }

    /** The alternatives for conditions on one element, where there is no {@code $or} to join them. */
    private List<BsonDocument> element(BsonDocument operators) {
        BsonDocument common = new BsonDocument();
        BsonDocument ranges = new BsonDocument();
        operators.forEach((name, operand) -> {
            switch (name) {
                case "$gt", "$gte", "$lt", "$lte" -> ranges.put(name, operand);
                case "$eq", "$in" -> {
                    boolean both = operators.containsKey("$eq") && operators.containsKey("$in");
                    common.putAll(both && name.equals("$eq") ? doc(name, operand) : membership(name, operand));
                }
                case "$ne", "$nin" -> exclude(common, membership(name, operand));
                case "$not" -> common.put(name, operand.isDocument() ? negated(operand.asDocument()) : operand);
                default -> common.put(name, operand);
            }
        });
        List<BsonDocument> variants = new ArrayList<>();
        for (BsonDocument bounds : byType(ranges)) {
            BsonDocument variant = common.clone();
            bounds.forEach((name, bound) -> {
                BsonDecimal128 twin = LiteralMeanings.decimalTwin(bound, shape);
                boolean edge = twin != null && misjudgesEdge(name, bound);
                variant.put(name, twin == null || (edge && !isStrict(name)) ? bound : twin);
                if (edge && isStrict(name)) {
                    exclude(variant, doc("$ne", bound));
                }
            });
            variants.add(variant);
        }
        return variants;
    }

    private static void exclude(BsonDocument operators, BsonDocument exclusion) {
        if (!operators.containsKey("$ne") && !operators.containsKey("$nin")) {
            operators.putAll(exclusion);
            return;
        }
        BsonArray excluded = operators.getArray("$nin", new BsonArray());
        excluded.addAll(exclusion.getArray("$nin", new BsonArray()));
        if (exclusion.containsKey("$ne")) {
            excluded.add(exclusion.get("$ne"));
        }
        operators.put("$nin", excluded);
    }

    private BsonDocument negated(BsonDocument operators) {
        operators.forEach((name, operand) -> {
            if (FilterSyntax.isRange(name) && operand.isString() && !LiteralMeanings.isKnown(shape)) {
                String text = operand.asString().getValue();
                BsonValue typed = LiteralMeanings.typedText(text);
                if (typed != null) {
                    throw LiteralMeanings.ambiguous(text, typed, at, "state the opposite range without $not");
                }
            }
        });
        return element(operators).get(0);
    }
}

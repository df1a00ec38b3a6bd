package dev.porthole.query.lenient;

import static dev.porthole.command.Bson.call;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.query.check.ClauseCheck;
import dev.porthole.query.check.Shape;
import dev.porthole.query.check.Typed;
import java.util.List;
import java.util.function.BiFunction;
import org.bson.BsonArray;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * Mends comparisons in expressions whose literal is likely of the wrong type. An expression compares across types, so
 * it cannot simply match both readings: the type of each document's value picks one.
 */
final class Comparisons {
    private static final BsonString COMPARED = Bson.text("$$compared");
    private static final BsonValue FIRST_DATE = new BsonDateTime(Long.MIN_VALUE);
    private static final BsonValue LAST_DATE = new BsonDateTime(Long.MAX_VALUE);

    private Comparisons() {}

    static BsonValue widen(BsonDocument call, List<Typed> arguments, ClauseCheck work, Location at) {
        String name = call.getFirstKey();
        return switch (name) {
            case "$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$cmp" -> binary(call, arguments, work, at);
            case "$in" -> membership(call, arguments.get(0), arguments.get(1), work, at);
            case "$max",
                    "$min",
                    "$indexOfArray",
                    "$setDifference",
                    "$setEquals",
                    "$setIntersection",
                    "$setIsSubset" -> {
                List<Typed> compared = name.equals("$indexOfArray") ? arguments.subList(0, 2) : arguments;
                List<Shape> others = compared.stream()
                        .filter(argument -> argument.constant() == null)
                        .map(Typed::shape)
                        .toList();
                for (int i = 0; i < compared.size() && !others.isEmpty(); i++) {
                    call.getArray(name).set(i, oneReading(compared.get(i).value(), Shape.union(others), at.index(i)));
                }
                yield call;
            }
            default -> call;
        };
    }

    /** For a place that can take only one reading: converts where the type is known, and refuses to guess. */
    static BsonValue oneReading(BsonValue expression, Shape other, Location at) {
        if (expression instanceof BsonArray items) {
            for (int i = 0; i < items.size(); i++) {
                items.set(i, oneReading(items.get(i), other, at.index(i)));
            }
        } else if (LiteralMeanings.isKnown(other)) {
            return other.isDeclared() || expression.isString()
                    ? LiteralMeanings.of(expression, other).get(0)
                    : expression;
        } else if (expression.isString()) {
            String text = expression.asString().getValue();
            BsonValue typed = LiteralMeanings.typedText(text);
            if (typed != null) {
                throw LiteralMeanings.ambiguous(text, typed, at, "wrap this text in {\"$literal\": ...}");
            }
        }
        return expression;
    }

    private static BsonValue binary(BsonDocument call, List<Typed> arguments, ClauseCheck work, Location at) {
        String name = call.getFirstKey();
        int literalAt = arguments.get(0).constant() != null ? 0 : 1;
        Typed written = arguments.get(literalAt);
        Typed other = arguments.get(1 - literalAt);
        BsonValue literal = written.constant();
        if (literal == null || other.constant() != null) {
            return call;
        }
        CommonMistakes.inExpression(other.value(), literal, at.index(literalAt));
        if (!name.equals("$ne")) {
            CommonMistakes.inLiteral(literal, other.shape(), name.equals("$eq"), work, at.index(literalAt));
        }
        BiFunction<BsonValue, BsonValue, BsonValue> compare = (value, reading) -> {
            BsonValue spelt = reading.equals(literal) ? written.value() : reading;
            return literalAt == 0 ? call(name, spelt, value) : call(name, value, spelt);
        };
        List<BsonValue> readings = LiteralMeanings.of(literal, other.shape());
        boolean equates = name.equals("$eq") || name.equals("$ne");
        boolean keepsLiteral = equates && LiteralMeanings.isKeptBeside(literal, readings.get(0), other.shape());
        if (!keepsLiteral
                && readings.size() == 1
                && LiteralMeanings.decimalTwin(readings.get(0), other.shape()) == null) {
            return compare.apply(other.value(), readings.get(0));
        }
        work.countWidened(at);
        BsonValue value = other.value().isString() ? other.value() : COMPARED;
        BsonValue widened = byNumberType(name, value, readings.get(0), other.shape(), compare);
        for (BsonValue reading : readings.subList(1, readings.size())) {
            widened = either(
                    name,
                    value,
                    hasTypeOf(value, reading),
                    byNumberType(name, value, reading, other.shape(), compare),
                    widened);
        }
        if (keepsLiteral) {
            widened = call(name.equals("$eq") ? "$or" : "$and", widened, compare.apply(value, literal));
        }
        return other.value().isString() ? widened : Bson.let("compared", other.value(), widened);
    }

    private static BsonValue byNumberType(
            String name,
            BsonValue value,
            BsonValue reading,
            Shape shape,
            BiFunction<BsonValue, BsonValue, BsonValue> compare) {
        BsonDecimal128 twin = LiteralMeanings.decimalTwin(reading, shape);
        BsonValue plain = compare.apply(value, reading);
        return twin == null
                ? plain
                : either(name, value, new Test(Bson.hasType(value, "decimal")), compare.apply(value, twin), plain);
    }

    private record Test(BsonValue holds, BsonValue fails) {
        Test(BsonValue holds) {
            this(holds, call("$not", holds));
        }
    }

    private static Test hasTypeOf(BsonValue value, BsonValue reading) {
        return switch (reading.getBsonType()) {
            // As a range, which an index can serve: text that is "at least 2026" would otherwise take in every date.
            case DATE_TIME ->
                new Test(
                        call("$and", call("$gte", value, FIRST_DATE), call("$lte", value, LAST_DATE)),
                        call("$or", call("$lt", value, FIRST_DATE), call("$gt", value, LAST_DATE)));
            case OBJECT_ID -> new Test(Bson.hasType(value, "objectId"));
            case BINARY -> new Test(Bson.hasType(value, "binData"));
            default -> new Test(Bson.doc("$isNumber", value));
        };
    }

    /**
     * MongoDB finds indexes for comparisons of a path under {@code $or} and {@code $and}, but not under {@code $cond}.
     * For anything but a path there is no index to find, and {@code $cond} is the cheaper.
     */
    private static BsonValue either(String name, BsonValue value, Test test, BsonValue then, BsonValue otherwise) {
        return name.equals("$cmp") || value.equals(COMPARED)
                ? Bson.cond(test.holds(), then, otherwise)
                : call("$or", call("$and", test.holds(), then), call("$and", test.fails(), otherwise));
    }

    private static BsonValue membership(BsonDocument call, Typed item, Typed list, ClauseCheck work, Location at) {
        BsonValue literal = item.constant();
        if (literal == null && list.constant() instanceof BsonArray literals) {
            BsonArray readings = new BsonArray();
            for (BsonValue listed : literals) {
                CommonMistakes.inLiteral(listed, item.shape(), true, work, at.index(1));
                readings.addAll(LiteralMeanings.equalTo(listed, item.shape()));
            }
            return readings.equals(literals) ? call : call("$in", item.value(), Bson.doc("$literal", readings));
        } else if (literal != null && list.constant() == null) {
            List<BsonValue> readings = LiteralMeanings.equalTo(literal, list.shape());
            if (!readings.equals(List.of(literal))) {
                BsonArray tests = new BsonArray();
                readings.forEach(reading -> tests.add(call("$in", Bson.doc("$literal", reading), COMPARED)));
                return Bson.let("compared", list.value(), Bson.doc("$or", tests));
            }
        }
        return call;
    }
}

package dev.porthole.query.lenient;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.FilterSyntax;
import dev.porthole.command.Location;
import dev.porthole.query.check.ClauseCheck;
import dev.porthole.query.check.Field;
import dev.porthole.query.check.Leniency;
import dev.porthole.query.check.Shape;
import dev.porthole.query.check.Typed;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** Reads a query as a model means it. */
public final class ModelLeniency implements Leniency {
    public static final Leniency FOR_CALLS = new ModelLeniency(true);

    /** A scope has rules of its own for its literals, so only its mistakes are looked for. */
    public static final Leniency FOR_SCOPES = new ModelLeniency(false);

    private final boolean mends;

    private ModelLeniency(boolean mends) {
        this.mends = mends;
    }

    @Override
    public BsonDocument condition(String key, Shape field, BsonDocument operators, Location at) {
        return mends ? new FilterMeanings(key, field, at).filter(operators) : doc(key, operators);
    }

    @Override
    public BsonValue call(BsonDocument call, List<Typed> arguments, ClauseCheck check, Location at) {
        return mends
                ? ComputedLiterals.widen(call, arguments, check, at)
                : Comparisons.widen(call, arguments, check, at);
    }

    @Override
    public BsonValue literal(BsonValue written, Shape comparedWith, Location at) {
        return Comparisons.oneReading(written, comparedWith, at);
    }

    @Override
    public BsonValue date(BsonString written) {
        return LiteralMeanings.of(written, Shape.scalar(FieldType.DATE)).getFirst();
    }

    /** Decimal 9.99 is below double 9.99, and would fall into the bucket before the one that it starts. */
    @Override
    public BsonValue bucketKey(Typed key, BsonArray boundaries) {
        BsonValue value = Bson.text("$$edge");
        BsonArray branches = new BsonArray();
        for (BsonValue boundary : boundaries) {
            BsonDecimal128 twin = LiteralMeanings.decimalTwin(boundary, key.shape());
            if (twin != null) {
                branches.add(doc("case", Bson.call("$eq", value, twin)).append("then", boundary));
            }
        }
        return branches.isEmpty()
                ? key.value()
                : Bson.let(
                        "edge",
                        key.value(),
                        doc("$switch", doc("branches", branches).append("default", value)));
    }

    @Override
    public boolean hasOtherMeaning(BsonValue literal) {
        return LiteralMeanings.hasOther(literal);
    }

    @Override
    public void checkEquality(String path, BsonValue value, Location at) {
        CommonMistakes.inEquality(path, value, at);
    }

    @Override
    public void checkTest(Field field, String operator, BsonValue operand, ClauseCheck check, Location at) {
        boolean isRange = FilterSyntax.isRange(operator);
        if (operator.equals("$regex")) {
            if (operand instanceof BsonString pattern) {
                CommonMistakes.inPattern(pattern.getValue(), at);
            }
            CommonMistakes.inPatternTarget(field, at);
        } else if (operator.equals("$eq") || operator.equals("$ne") || isRange) {
            CommonMistakes.inComparison(field.name(), operator, operand, check, at);
        }
        if (operator.equals("$eq") || operator.equals("$in") || isRange) {
            for (BsonValue value : operand instanceof BsonArray list ? list : List.of(operand)) {
                CommonMistakes.inLiteral(value, field.shape(), !isRange, check, at);
            }
        }
    }

    @Override
    public void checkAccumulated(String accumulator, BsonValue operand, Shape document, Location at) {
        if (accumulator.equals("$sum") || accumulator.equals("$avg")) {
            CommonMistakes.inSum(accumulator, operand, document, at);
        }
    }
}

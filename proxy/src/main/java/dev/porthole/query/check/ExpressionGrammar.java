package dev.porthole.query.check;

import static dev.porthole.command.FieldType.BOOL;
import static dev.porthole.command.FieldType.DATE;
import static dev.porthole.command.FieldType.DECIMAL;
import static dev.porthole.command.FieldType.DOUBLE;
import static dev.porthole.command.FieldType.INT;
import static dev.porthole.command.FieldType.LONG;
import static dev.porthole.command.FieldType.NUMBER;
import static dev.porthole.command.FieldType.OBJECT_ID;
import static dev.porthole.command.FieldType.STRING;
import static dev.porthole.command.FieldType.UUID;

import dev.porthole.command.FieldType;
import dev.porthole.hazard.Totality;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The expression operators. A new one is a new row; anything absent is refused. */
public final class ExpressionGrammar {
    public enum Nature {
        /** It gives a value for any arguments. */
        TOTAL,
        /** It can throw. Given constants alone, MongoDB evaluates it once, before it reads a document. */
        FOLDS,
        THROWS,
        RANDOM
    }

    /** The shape of a result, from the shapes of the arguments. */
    public record Result(@Nullable Shape fixed, int from, int to) {
        /** One of the arguments, or some of their elements. */
        static Result among(int from, int to) {
            return new Result(null, from, to);
        }

        static Result of(Shape shape) {
            return new Result(shape, 0, 0);
        }

        Shape given(List<Shape> arguments) {
            int end = Math.min(to, arguments.size());
            return fixed != null
                    ? fixed
                    : Shape.union(arguments.subList(Math.min(from, end), end)).many();
        }
    }

    public record Operator(Signature signature, Nature nature, Result result) {}

    private static final int MANY = Integer.MAX_VALUE;
    private static final Result ANY = Result.of(Shape.ANY);
    private static final Result SCALAR = Result.of(Shape.SCALAR);
    private static final Result FIRST = Result.among(0, 1);
    private static final Result EITHER = Result.among(0, MANY);
    private static final Signature ONE = Signature.positional(1, 1);
    private static final Signature TWO = Signature.positional(2, 2);
    private static final Signature SOME = Signature.positional(0, MANY);
    private static final Set<String> RANDOM = Set.of("$rand", "$currentDate", "$createUUID", "$createObjectId");
    private static final Map<String, Operator> OPERATORS = new HashMap<>();

    static {
        add(TWO, a(BOOL), "$eq $ne $gt $gte $lt $lte");
        add(TWO, a(INT), "$cmp");
        add(SOME, a(BOOL), "$and $or");
        add(ONE, a(BOOL), "$not $isArray $isNumber");
        add(ONE, a(STRING), "$type");
        add(Signature.positional(3, 3).orNamed("if then else", ""), Result.among(1, 3), "$cond");
        add(Signature.positional(2, MANY), EITHER, "$ifNull");
        add(SOME, EITHER, "$max $min");
        add(SOME, a(NUMBER), "$sum $avg");

        add(SOME, SCALAR, "$add");
        add(TWO, SCALAR, "$subtract");
        add(SOME, a(NUMBER), "$multiply");
        add(TWO, a(NUMBER), "$divide $mod");
        add(TWO, a(NUMBER), "$pow $log $atan2");
        add(Signature.positional(1, 2), a(NUMBER), "$round $trunc");
        add(ONE, a(NUMBER), "$abs $ceil $floor $exp $ln $log10 $sqrt");
        add(ONE, a(NUMBER), "$sigmoid");
        add(ONE, a(NUMBER), "$sin $cos $tan $asin $acos $atan $degreesToRadians $radiansToDegrees");
        add(ONE, a(NUMBER), "$sinh $cosh $tanh $asinh $acosh $atanh $bitNot");
        add(SOME, a(NUMBER), "$bitAnd $bitOr $bitXor $stdDevPop $stdDevSamp");
        add(Signature.named("input method", ""), a(NUMBER), "$median");
        add(Signature.named("input p method", ""), ANY, "$percentile");
        add(TWO.orNamed("vectors", "score"), a(NUMBER), "$similarityCosine $similarityDotProduct $similarityEuclidean");

        add(TWO, FIRST, "$arrayElemAt");
        add(ONE, FIRST, "$first $last");
        add(TWO, a(BOOL), "$in");
        add(ONE, FIRST, "$reverseArray");
        add(Signature.positional(2, 3), FIRST, "$slice");
        add(Signature.named("input n", ""), FIRST, "$firstN $lastN $maxN $minN");
        add(SOME, EITHER, "$concatArrays");
        add(SOME, EITHER, "$setUnion $setIntersection $mergeObjects");
        add(TWO, FIRST, "$setDifference");
        add(TWO, a(BOOL), "$setIsSubset");
        add(Signature.positional(2, MANY), a(BOOL), "$setEquals");
        add(ONE, a(BOOL), "$allElementsTrue $anyElementTrue");
        add(ONE, a(INT), "$size $binarySize $bsonSize $strLenBytes $strLenCP");
        add(ONE, a(INT), "$subtype");
        add(ONE, ANY, "$arrayToObject $objectToArray $toArray $toObject");
        add(Signature.positional(2, 4), a(INT), "$indexOfArray $indexOfBytes $indexOfCP");
        add(Signature.positional(2, 3), ANY, "$range");
        add(Signature.named("inputs", "useLongestLength defaults"), ANY, "$zip");

        add(SOME, a(STRING), "$concat");
        add(ONE, a(STRING), "$toLower $toUpper $toString");
        add(Signature.positional(3, 3), a(STRING), "$substr $substrBytes $substrCP");
        add(Signature.named("input", "chars"), a(STRING), "$trim $ltrim $rtrim");
        add(Signature.named("input find replacement", ""), a(STRING), "$replaceOne $replaceAll");
        add(Signature.named("input regex", "options"), a(BOOL), "$regexMatch");
        add(Signature.named("input regex", "options"), ANY, "$regexFind $regexFindAll");
        add(TWO, ANY, "$split");
        add(TWO, a(INT), "$strcasecmp");

        Signature datePart = ONE.orNamed("date", "timezone");
        add(datePart, a(INT), "$year $month $week $dayOfYear $dayOfMonth $dayOfWeek");
        add(datePart, a(INT), "$hour $minute $second $millisecond $isoDayOfWeek $isoWeek $isoWeekYear");
        add(Signature.named("startDate unit amount", "timezone"), a(DATE), "$dateAdd $dateSubtract");
        add(Signature.named("startDate endDate unit", "timezone startOfWeek"), a(LONG), "$dateDiff");
        add(Signature.named("date unit", "binSize timezone startOfWeek"), a(DATE), "$dateTrunc");
        add(Signature.named("dateString", "format timezone onError onNull"), a(DATE), "$dateFromString");
        add(Signature.named("date", "format timezone onNull"), a(STRING), "$dateToString");
        add(Signature.named("date", "timezone iso8601"), ANY, "$dateToParts");
        add(
                Signature.named(
                        "", "year month day isoWeekYear isoWeek isoDayOfWeek hour minute second millisecond timezone"),
                a(DATE),
                "$dateFromParts");
        add(ONE, a(LONG), "$tsSecond $tsIncrement $toHashedIndexKey");

        add(Signature.named("input to", "onError onNull format byteOrder base"), ANY, "$convert");
        add(ONE, a(BOOL), "$toBool");
        add(ONE, a(DATE), "$toDate");
        add(ONE, a(DECIMAL), "$toDecimal");
        add(ONE, a(DOUBLE), "$toDouble");
        add(ONE, a(INT), "$toInt");
        add(ONE, a(LONG), "$toLong");
        add(ONE, a(OBJECT_ID), "$toObjectId");
        add(ONE, a(UUID), "$toUUID");
        add(Signature.named("input algorithm", ""), SCALAR, "$hash $hexHash");
        add(Signature.named("input", "relaxed onError"), ANY, "$serializeEJSON");
        add(Signature.named("input", "onError"), ANY, "$deserializeEJSON");

        Signature nothing = Signature.positional(0, 0).orNamed("", "");
        add(nothing, a(DOUBLE), "$rand");
        add(nothing, a(DATE), "$currentDate");
        add(nothing, a(UUID), "$createUUID");
        add(nothing, a(OBJECT_ID), "$createObjectId");

        // These bind variables or name fields, so SpecialForms reads their arguments.
        add(Signature.named("vars in", ""), ANY, "$let");
        add(Signature.named("input in", "as arrayIndexAs"), ANY, "$map");
        add(Signature.named("input cond", "as arrayIndexAs limit"), ANY, "$filter");
        add(Signature.named("input initialValue in", "as valueAs arrayIndexAs"), ANY, "$reduce");
        add(Signature.named("branches", "default"), ANY, "$switch");
        add(Signature.named("input sortBy", ""), ANY, "$sortArray");
        add(Signature.named("field", "input"), ANY, "$getField");
        add(Signature.named("field input value", ""), ANY, "$setField");
        add(Signature.named("field input", ""), ANY, "$unsetField");
        add(ONE, ANY, "$literal");
    }

    private ExpressionGrammar() {}

    public static @Nullable Operator find(String name) {
        return OPERATORS.get(name);
    }

    static Set<String> names() {
        return OPERATORS.keySet();
    }

    private static Result a(FieldType type) {
        return Result.of(Shape.scalar(type));
    }

    private static void add(Signature signature, Result result, String names) {
        for (String name : names.split(" ", -1)) {
            OPERATORS.put(name, new Operator(signature, natureOf(name), result));
        }
    }

    private static Nature natureOf(String name) {
        if (Totality.isTotal(name)) {
            return Nature.TOTAL;
        }
        return Totality.folds(name) ? Nature.FOLDS : RANDOM.contains(name) ? Nature.RANDOM : Nature.THROWS;
    }
}

package dev.porthole.guard;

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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The expression operators. A new one is a new row; anything absent is refused. */
final class ExpressionGrammar {
    enum Nature {
        /** It gives a value for any arguments. */
        TOTAL,
        /** It can throw. Given constants alone, MongoDB evaluates it once, before it reads a document. */
        FOLDS,
        THROWS,
        RANDOM
    }

    /** The shape of a result, from the shapes of the arguments. */
    record Result(@Nullable Shape fixed, int from, int to) {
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

    record Operator(Signature signature, Nature nature, Result result) {}

    private static final int MANY = Integer.MAX_VALUE;
    private static final Result ANY = Result.of(Shape.ANY);
    private static final Result SCALAR = Result.of(Shape.SCALAR);
    private static final Result FIRST = Result.among(0, 1);
    private static final Result EITHER = Result.among(0, MANY);
    private static final Signature ONE = Signature.positional(1, 1);
    private static final Signature TWO = Signature.positional(2, 2);
    private static final Signature SOME = Signature.positional(0, MANY);
    private static final Map<String, Operator> OPERATORS = new HashMap<>();

    static {
        add(Nature.TOTAL, TWO, a(BOOL), "$eq $ne $gt $gte $lt $lte");
        add(Nature.TOTAL, TWO, a(INT), "$cmp");
        add(Nature.TOTAL, SOME, a(BOOL), "$and $or");
        add(Nature.TOTAL, ONE, a(BOOL), "$not $isArray $isNumber");
        add(Nature.TOTAL, ONE, a(STRING), "$type");
        add(Nature.TOTAL, Signature.positional(3, 3).orNamed("if then else", ""), Result.among(1, 3), "$cond");
        add(Nature.TOTAL, Signature.positional(2, MANY), EITHER, "$ifNull");
        add(Nature.TOTAL, SOME, EITHER, "$max $min");
        add(Nature.TOTAL, SOME, a(NUMBER), "$sum $avg");

        add(Nature.FOLDS, SOME, SCALAR, "$add");
        add(Nature.FOLDS, TWO, SCALAR, "$subtract");
        add(Nature.FOLDS, SOME, a(NUMBER), "$multiply");
        add(Nature.FOLDS, TWO, a(NUMBER), "$divide $mod");
        add(Nature.THROWS, TWO, a(NUMBER), "$pow $log $atan2");
        add(Nature.FOLDS, Signature.positional(1, 2), a(NUMBER), "$round $trunc");
        add(Nature.FOLDS, ONE, a(NUMBER), "$abs $ceil $floor $exp $ln $log10 $sqrt");
        add(Nature.THROWS, ONE, a(NUMBER), "$sigmoid");
        add(Nature.THROWS, ONE, a(NUMBER), "$sin $cos $tan $asin $acos $atan $degreesToRadians $radiansToDegrees");
        add(Nature.THROWS, ONE, a(NUMBER), "$sinh $cosh $tanh $asinh $acosh $atanh $bitNot");
        add(Nature.THROWS, SOME, a(NUMBER), "$bitAnd $bitOr $bitXor $stdDevPop $stdDevSamp");
        add(Nature.THROWS, Signature.named("input method", ""), a(NUMBER), "$median");
        add(Nature.THROWS, Signature.named("input p method", ""), ANY, "$percentile");
        add(
                Nature.THROWS,
                TWO.orNamed("vectors", "score"),
                a(NUMBER),
                "$similarityCosine $similarityDotProduct $similarityEuclidean");

        add(Nature.FOLDS, TWO, FIRST, "$arrayElemAt");
        add(Nature.FOLDS, ONE, FIRST, "$first $last");
        add(Nature.FOLDS, TWO, a(BOOL), "$in");
        add(Nature.THROWS, ONE, FIRST, "$reverseArray");
        add(Nature.FOLDS, Signature.positional(2, 3), FIRST, "$slice");
        add(Nature.THROWS, Signature.named("input n", ""), FIRST, "$firstN $lastN $maxN $minN");
        add(Nature.FOLDS, SOME, EITHER, "$concatArrays");
        add(Nature.THROWS, SOME, EITHER, "$setUnion $setIntersection $mergeObjects");
        add(Nature.THROWS, TWO, FIRST, "$setDifference");
        add(Nature.THROWS, TWO, a(BOOL), "$setIsSubset");
        add(Nature.THROWS, Signature.positional(2, MANY), a(BOOL), "$setEquals");
        add(Nature.THROWS, ONE, a(BOOL), "$allElementsTrue $anyElementTrue");
        add(Nature.FOLDS, ONE, a(INT), "$size $binarySize $bsonSize $strLenBytes $strLenCP");
        add(Nature.THROWS, ONE, a(INT), "$subtype");
        add(Nature.THROWS, ONE, ANY, "$arrayToObject $objectToArray $toArray $toObject");
        add(Nature.THROWS, Signature.positional(2, 4), a(INT), "$indexOfArray $indexOfBytes $indexOfCP");
        add(Nature.THROWS, Signature.positional(2, 3), ANY, "$range");
        add(Nature.THROWS, Signature.named("inputs", "useLongestLength defaults"), ANY, "$zip");

        add(Nature.FOLDS, SOME, a(STRING), "$concat");
        add(Nature.FOLDS, ONE, a(STRING), "$toLower $toUpper $toString");
        add(Nature.FOLDS, Signature.positional(3, 3), a(STRING), "$substr $substrBytes $substrCP");
        add(Nature.FOLDS, Signature.named("input", "chars"), a(STRING), "$trim $ltrim $rtrim");
        add(Nature.THROWS, Signature.named("input find replacement", ""), a(STRING), "$replaceOne $replaceAll");
        add(Nature.THROWS, Signature.named("input regex", "options"), a(BOOL), "$regexMatch");
        add(Nature.THROWS, Signature.named("input regex", "options"), ANY, "$regexFind $regexFindAll");
        add(Nature.FOLDS, TWO, ANY, "$split");
        add(Nature.THROWS, TWO, a(INT), "$strcasecmp");

        Signature datePart = ONE.orNamed("date", "timezone");
        add(Nature.FOLDS, datePart, a(INT), "$year $month $week $dayOfYear $dayOfMonth $dayOfWeek");
        add(Nature.FOLDS, datePart, a(INT), "$hour $minute $second $millisecond $isoDayOfWeek $isoWeek $isoWeekYear");
        add(Nature.FOLDS, Signature.named("startDate unit amount", "timezone"), a(DATE), "$dateAdd $dateSubtract");
        add(Nature.THROWS, Signature.named("startDate endDate unit", "timezone startOfWeek"), a(LONG), "$dateDiff");
        add(Nature.FOLDS, Signature.named("date unit", "binSize timezone startOfWeek"), a(DATE), "$dateTrunc");
        add(Nature.FOLDS, Signature.named("dateString", "format timezone onError onNull"), a(DATE), "$dateFromString");
        add(Nature.FOLDS, Signature.named("date", "format timezone onNull"), a(STRING), "$dateToString");
        add(Nature.THROWS, Signature.named("date", "timezone iso8601"), ANY, "$dateToParts");
        add(
                Nature.FOLDS,
                Signature.named(
                        "", "year month day isoWeekYear isoWeek isoDayOfWeek hour minute second millisecond timezone"),
                a(DATE),
                "$dateFromParts");
        add(Nature.THROWS, ONE, a(LONG), "$tsSecond $tsIncrement $toHashedIndexKey");

        add(Nature.FOLDS, Signature.named("input to", "onError onNull format byteOrder base"), ANY, "$convert");
        add(Nature.FOLDS, ONE, a(BOOL), "$toBool");
        add(Nature.FOLDS, ONE, a(DATE), "$toDate");
        add(Nature.FOLDS, ONE, a(DECIMAL), "$toDecimal");
        add(Nature.FOLDS, ONE, a(DOUBLE), "$toDouble");
        add(Nature.FOLDS, ONE, a(INT), "$toInt");
        add(Nature.FOLDS, ONE, a(LONG), "$toLong");
        add(Nature.FOLDS, ONE, a(OBJECT_ID), "$toObjectId");
        add(Nature.FOLDS, ONE, a(UUID), "$toUUID");
        add(Nature.THROWS, Signature.named("input algorithm", ""), SCALAR, "$hash $hexHash");
        add(Nature.THROWS, Signature.named("input", "relaxed onError"), ANY, "$serializeEJSON");
        add(Nature.THROWS, Signature.named("input", "onError"), ANY, "$deserializeEJSON");

        Signature nothing = Signature.positional(0, 0).orNamed("", "");
        add(Nature.RANDOM, nothing, a(DOUBLE), "$rand");
        add(Nature.RANDOM, nothing, a(DATE), "$currentDate");
        add(Nature.RANDOM, nothing, a(UUID), "$createUUID");
        add(Nature.RANDOM, nothing, a(OBJECT_ID), "$createObjectId");

        // These bind variables or name fields, so SpecialForms reads their arguments.
        add(Nature.THROWS, Signature.named("vars in", ""), ANY, "$let");
        add(Nature.THROWS, Signature.named("input in", "as arrayIndexAs"), ANY, "$map");
        add(Nature.THROWS, Signature.named("input cond", "as arrayIndexAs limit"), ANY, "$filter");
        add(Nature.THROWS, Signature.named("input initialValue in", "as valueAs arrayIndexAs"), ANY, "$reduce");
        add(Nature.THROWS, Signature.named("branches", "default"), ANY, "$switch");
        add(Nature.THROWS, Signature.named("input sortBy", ""), ANY, "$sortArray");
        add(Nature.THROWS, Signature.named("field", "input"), ANY, "$getField");
        add(Nature.THROWS, Signature.named("field input value", ""), ANY, "$setField");
        add(Nature.THROWS, Signature.named("field input", ""), ANY, "$unsetField");
        add(Nature.TOTAL, ONE, ANY, "$literal");
    }

    private ExpressionGrammar() {}

    static @Nullable Operator find(String name) {
        return OPERATORS.get(name);
    }

    static Set<String> names() {
        return OPERATORS.keySet();
    }

    private static Result a(FieldType type) {
        return Result.of(Shape.scalar(type));
    }

    private static void add(Nature nature, Signature signature, Result result, String names) {
        Operator operator = new Operator(signature, nature, result);
        for (String name : names.split(" ", -1)) {
            OPERATORS.put(name, operator);
        }
    }
}

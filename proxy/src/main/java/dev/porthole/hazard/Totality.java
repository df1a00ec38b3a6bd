package dev.porthole.hazard;

import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Which expression operators cannot fail on a document. Any that is not listed can. */
public final class Totality {
    private static final Set<String> TOTAL = words("""
            $eq $ne $gt $gte $lt $lte $cmp $and $or $not $isArray $isNumber $type $cond $ifNull $max
            $min $sum $avg $literal
            """);

    private static final Set<String> FOLDING = words("""
            $add $subtract $multiply $divide $mod $round $trunc $abs $ceil $floor $exp $ln $log10
            $sqrt $arrayElemAt $first $last $in $slice $concatArrays $size $binarySize $bsonSize
            $strLenBytes $strLenCP $concat $toLower $toUpper $toString $substr $substrBytes
            $substrCP $trim $ltrim $rtrim $split $year $month $week $dayOfYear $dayOfMonth
            $dayOfWeek $hour $minute $second $millisecond $isoDayOfWeek $isoWeek $isoWeekYear
            $dateAdd $dateSubtract $dateTrunc $dateFromString $dateToString $dateFromParts $convert
            $toBool $toDate $toDecimal $toDouble $toInt $toLong $toObjectId $toUUID
            """);

    private Totality() {}

    /** Whether it gives a value for any arguments. */
    public static boolean isTotal(String operator) {
        return TOTAL.contains(operator);
    }

    /** Whether MongoDB evaluates it once, before it reads a document, if it is given constants alone. */
    public static boolean folds(String operator) {
        return FOLDING.contains(operator);
    }

    /** The uses of a throwing operator that are common in indexed filters, and that cannot throw. */
    public static boolean isSafeUse(BsonDocument call) {
        return call.get("$in") instanceof BsonArray pair
                ? pair.size() == 2 && isList(pair.get(1))
                : ClockArithmetic.isNearNow(call);
    }

    private static boolean isList(BsonValue expression) {
        return expression.isArray() || (expression instanceof BsonDocument quoted && quoted.isArray("$literal"));
    }

    private static Set<String> words(String names) {
        return Set.of(names.strip().split("\\s+", -1));
    }
}

package dev.porthole.hazard;

import dev.porthole.command.Bson;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * Recognises "seven days ago" and the like, which cannot throw and so may go ahead to an index. Not every version of
 * MongoDB treats {@code $$NOW} as a constant, so other expressions on it must wait behind the barrier.
 */
final class ClockArithmetic {
    private static final double DAY = 86_400_000;
    private static final double MAX_STEP_MILLIS = 100 * 366 * DAY;
    private static final int MAX_STEPS = 4;
    private static final Pattern SURE_ZONE = Pattern.compile("UTC|GMT|[+-](?:0\\d|1[0-4]):[0-5]\\d");
    private static final Set<String> SHIFT_OPTIONS = Set.of("startDate", "unit", "amount", "timezone");
    private static final Set<String> TRUNC_OPTIONS = Set.of("date", "unit", "timezone");
    private static final Map<BsonValue, Double> UNIT_MILLIS = Map.of(
            Bson.text("year"),
            366 * DAY,
            Bson.text("quarter"),
            92 * DAY,
            Bson.text("month"),
            31 * DAY,
            Bson.text("week"),
            7 * DAY,
            Bson.text("day"),
            DAY,
            Bson.text("hour"),
            3_600_000.0,
            Bson.text("minute"),
            60_000.0,
            Bson.text("second"),
            1000.0,
            Bson.text("millisecond"),
            1.0);

    private ClockArithmetic() {}

    static boolean isNearNow(BsonValue expression) {
        return isNearNow(expression, MAX_STEPS);
    }

    private static boolean isNearNow(BsonValue expression, int stepsLeft) {
        if (!(expression instanceof BsonDocument call) || call.size() != 1 || stepsLeft == 0) {
            return expression.equals(Bson.text("$$NOW"));
        }
        String name = call.getFirstKey();
        BsonValue operand = call.get(name, Bson.ZERO);
        if (name.equals("$add") || name.equals("$subtract")) {
            return operand instanceof BsonArray pair
                    && pair.size() == 2
                    && isNearNow(pair.get(0), stepsLeft - 1)
                    && magnitude(pair.get(1)) <= MAX_STEP_MILLIS;
        }
        boolean shifts = name.equals("$dateAdd") || name.equals("$dateSubtract");
        if ((!shifts && !name.equals("$dateTrunc")) || !(operand instanceof BsonDocument options)) {
            return false;
        }
        double unit = UNIT_MILLIS.getOrDefault(options.get("unit", Bson.ZERO), Double.NaN);
        BsonValue zone = options.get("timezone", Bson.text("UTC"));
        return (shifts ? SHIFT_OPTIONS : TRUNC_OPTIONS).containsAll(options.keySet())
                && isNearNow(options.get(shifts ? "startDate" : "date", Bson.ZERO), stepsLeft - 1)
                && unit * magnitude(options.get("amount", Bson.ONE)) <= MAX_STEP_MILLIS
                && zone.isString()
                && SURE_ZONE.matcher(zone.asString().getValue()).matches();
    }

    /** The size of an integer, or of a product of integers. Anything else is NaN, which passes no comparison. */
    private static double magnitude(BsonValue number) {
        if (number instanceof BsonDocument call && call.get("$multiply") instanceof BsonArray factors) {
            return factors.stream().mapToDouble(ClockArithmetic::magnitude).reduce(1, (a, b) -> a * b);
        }
        return number.isInt32() || number.isInt64() ? Math.abs(number.asNumber().doubleValue()) : Double.NaN;
    }
}

package dev.porthole.query.growth;

import dev.porthole.command.Bson;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** What the options of a checked {@code $densify} tell of its work. */
record DenseRange(BsonDocument options) {
    /** The start of the year 0 and of the year 10000, between which MongoDB counts months in well under a second. */
    static final BsonDateTime EARLIEST =
            new BsonDateTime(Instant.parse("0000-01-01T00:00:00Z").toEpochMilli());

    static final BsonDateTime LATEST =
            new BsonDateTime(Instant.parse("+10000-01-01T00:00:00Z").toEpochMilli());

    /** Beside a bound that is so many steps large, adding a step may be lost to rounding, and never reach the end. */
    private static final double MOST_EXACT_STEPS = 1e13;

    private static final Set<String> UNEVEN_UNITS = Set.of("month", "quarter", "year");

    /** Each at its shortest. */
    private static final Map<String, Duration> UNITS = Map.of(
            "millisecond", Duration.ofMillis(1),
            "second", Duration.ofSeconds(1),
            "minute", Duration.ofMinutes(1),
            "hour", Duration.ofHours(1),
            "day", Duration.ofDays(1),
            "week", Duration.ofDays(7),
            "month", Duration.ofDays(28),
            "quarter", Duration.ofDays(89),
            "year", Duration.ofDays(365));

    String field() {
        return options.getString("field").getValue();
    }

    /** The most rows that it adds to so many, each of which may be a partition of its own. */
    double addedTo(double rows) {
        boolean isPartitioned = options.get("partitionByFields") instanceof BsonArray fields && !fields.isEmpty();
        return Math.min(GrowthBudget.MAX_DENSE_ROWS, steps() * (isPartitioned ? rows : 1));
    }

    /** Before 8.0, MongoDB tells whether a date is on such a step by taking every step up to it, past any deadline. */
    boolean walksToEachDate() {
        return UNEVEN_UNITS.contains(unit());
    }

    boolean hasFarBound() {
        return bounds().stream()
                .anyMatch(bound -> bound instanceof BsonDateTime date
                        && (date.compareTo(EARLIEST) < 0 || date.compareTo(LATEST) > 0));
    }

    private double steps() {
        List<BsonValue> bounds = bounds();
        if (bounds.size() != 2) {
            return Double.POSITIVE_INFINITY;
        }
        double from = number(bounds.getFirst());
        double to = number(bounds.getLast());
        double step = number(range().get("step", Bson.ZERO))
                * UNITS.getOrDefault(unit(), Duration.ofMillis(1)).toMillis();
        boolean isExact = step > 0 && Math.max(Math.abs(from), Math.abs(to)) / step < MOST_EXACT_STEPS;
        return isExact ? Math.ceil(Math.abs(to - from) / step) + 1 : Double.POSITIVE_INFINITY;
    }

    private BsonDocument range() {
        return options.getDocument("range");
    }

    private String unit() {
        return range().get("unit") instanceof BsonString unit ? unit.getValue() : "";
    }

    private List<BsonValue> bounds() {
        return range().get("bounds") instanceof BsonArray bounds ? bounds : List.of();
    }

    private static double number(BsonValue value) {
        if (value instanceof BsonDateTime date) {
            return (double) date.getValue();
        }
        return value.isNumber() ? value.asNumber().doubleValue() : Double.NaN;
    }
}

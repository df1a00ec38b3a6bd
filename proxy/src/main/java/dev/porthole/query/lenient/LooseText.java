package dev.porthole.query.lenient;

import dev.porthole.ejson.TextValues;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.BsonDateTime;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Reads the spellings of typed values that models use beside the standard ones. */
final class LooseText {
    private static final Pattern SHELL_CALL = Pattern.compile(
            "(?:new )?(?:ISODate|Date|ObjectId|UUID|NumberDecimal|Decimal128|NumberLong)\\(['\"]?([^'\"()]*)['\"]?\\)");
    private static final Pattern DAY = Pattern.compile("(\\d{4})([-/])(0?[1-9]|1[0-2])(?:\\2(0?[1-9]|[12]\\d|3[01]))?");

    private LooseText() {}

    /** What stands in {@code ObjectId("...")} and the like, or else the text itself. */
    static String unwrapped(String text) {
        Matcher call = text.endsWith(")") ? SHELL_CALL.matcher(text) : null;
        return call != null && call.matches() ? call.group(1) : text;
    }

    /** Also a month, slashes, single digits, and a day past the end of its month, which is read as that end. */
    static @Nullable BsonValue date(String text) {
        BsonValue standard = TextValues.date(text);
        if (standard != null || text.length() < 7 || (text.charAt(4) != '-' && text.charAt(4) != '/')) {
            return standard;
        }
        Matcher parts = DAY.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        YearMonth month = YearMonth.of(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(3)));
        int day = parts.group(4) == null ? 1 : Integer.parseInt(parts.group(4));
        return new BsonDateTime(month.isValidDay(day) ? start(month, day) : start(month.plusMonths(1), 1) - 1);
    }

    /** The start of a year that is written alone. */
    static @Nullable BsonValue year(String text) {
        return text.length() == 4 && (text.startsWith("19") || text.startsWith("20")) ? date(text + "-01") : null;
    }

    private static long start(YearMonth month, int day) {
        return month.atDay(day).atStartOfDay().toInstant(ZoneOffset.UTC).toEpochMilli();
    }
}

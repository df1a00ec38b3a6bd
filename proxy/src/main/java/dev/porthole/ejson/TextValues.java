package dev.porthole.ejson;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bson.BsonBinary;
import org.bson.BsonBinarySubType;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonObjectId;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.bson.types.ObjectId;
import org.jspecify.annotations.Nullable;

/** Reads plain text as another BSON type. Each method gives null for other text, and does so cheaply. */
public final class TextValues {
    private static final int MAX_DATE_LENGTH = 48;
    private static final int MAX_DECIMAL_LENGTH = 64;

    private static final Pattern DATE = Pattern.compile(
            "(\\d{4})-(\\d\\d)-(\\d\\d)(?:[T ](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d+))?)?)?"
                    + "(?: ?(?:Z|UTC|GMT|([+-]\\d\\d(?::?\\d\\d)?)))?",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(?:-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");
    private static final Pattern NUMERAL = Pattern.compile("[+-]?(?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:[eE][+-]?\\d{1,4})?");

    private TextValues() {}

    /** An ISO date, with or without a time and a zone. The default zone is UTC; BSON keeps milliseconds. */
    public static @Nullable BsonValue date(String text) {
        if (text.length() < 10 || text.length() > MAX_DATE_LENGTH || text.charAt(4) != '-' || text.charAt(7) != '-') {
            return null;
        }
        Matcher parts = DATE.matcher(text);
        // After a bare date, "-05" is as likely the rest of a code as an offset.
        if (!parts.matches() || (parts.group(4) == null && parts.group(8) != null)) {
            return null;
        }
        try {
            ZoneOffset zone = parts.group(8) == null ? ZoneOffset.UTC : ZoneOffset.of(parts.group(8));
            long seconds = LocalDateTime.of(
                            part(parts, 1),
                            part(parts, 2),
                            part(parts, 3),
                            part(parts, 4),
                            part(parts, 5),
                            part(parts, 6))
                    .toEpochSecond(zone);
            int millis = parts.group(7) == null ? 0 : Integer.parseInt(parts.group(7) + "00", 0, 3, 10);
            return new BsonDateTime(seconds * 1000 + millis);
        } catch (DateTimeException noSuchDay) {
            return null;
        }
    }

    public static @Nullable BsonValue objectId(String text) {
        return ObjectId.isValid(text) ? new BsonObjectId(new ObjectId(text)) : null;
    }

    /** With its four hyphens, or with none. */
    public static @Nullable BsonValue uuid(String text) {
        if ((text.length() != 36 && text.length() != 32) || !UUID.matcher(text).matches()) {
            return null;
        }
        return new BsonBinary(BsonBinarySubType.UUID_STANDARD, HexFormat.of().parseHex(text.replace("-", "")));
    }

    /** A numeral that a decimal holds exactly. */
    public static @Nullable BsonValue decimal(String text) {
        if (text.isEmpty()
                || text.length() > MAX_DECIMAL_LENGTH
                || text.charAt(0) > '9'
                || !NUMERAL.matcher(text).matches()) {
            return null;
        }
        Decimal128 value = Numbers.decimal(text);
        return value == null ? null : new BsonDecimal128(value);
    }

    private static int part(Matcher parts, int group) {
        String digits = parts.group(group);
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}

package dev.porthole.ejson;

import static dev.porthole.ejson.JsonBuffer.ascii;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import org.bson.BsonBinarySubType;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDocument;
import org.bson.BsonSerializationException;
import org.bson.BsonType;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;
import org.bson.types.Decimal128;
import tools.jackson.core.io.NumberOutput;

/**
 * Writes encoded BSON as compact, relaxed Extended JSON, and builds nothing on the way. A number that a JavaScript
 * client would change keeps its wrapper, so that every value can be pasted into a filter.
 */
public final class ExtendedJsonWriter {
    private static final int MAX_DEPTH = 2 * Json.MAX_DEPTH;
    private static final long MAX_EXACT_INTEGER = 1L << 53;
    private static final long YEAR_10000 = 253_402_300_800_000L;
    private static final int DECIMAL_EXPONENT_BIAS = 6176;
    /** A decimal with more places may need an exponent. */
    private static final int PLAIN_PLACES = 6;

    private static final byte[] NULL = ascii("null");
    private static final byte[] TRUE = ascii("true");
    private static final byte[] FALSE = ascii("false");
    private static final byte[] OBJECT_ID = ascii("{\"$oid\":\"");
    private static final byte[] DATE = ascii("{\"$date\":\"");
    private static final byte[] LONG = ascii("{\"$numberLong\":\"");
    private static final byte[] DECIMAL = ascii("{\"$numberDecimal\":\"");
    private static final byte[] UUID = ascii("{\"$uuid\":\"");
    private static final byte[] END_OF_WRAPPER = ascii("\"}");

    private final JsonBuffer out;
    private final int maxBytes;

    /** Once {@code out} holds more than {@code maxBytes}, the rest of a value is left out: the caller discards it. */
    ExtendedJsonWriter(JsonBuffer out, int maxBytes) {
        this.out = out;
        this.maxBytes = maxBytes;
    }

    public static String toJson(BsonDocument document) {
        BasicOutputBuffer encoded = new BasicOutputBuffer();
        new BsonDocumentCodec()
                .encode(
                        new BsonBinaryWriter(encoded),
                        document,
                        EncoderContext.builder().build());
        JsonBuffer out = new JsonBuffer(512);
        new ExtendedJsonWriter(out, Integer.MAX_VALUE)
                .document(new BsonCursor(encoded.getInternalBuffer(), 0, encoded.getSize()));
        return new String(out.toBytes(), UTF_8);
    }

    void document(BsonCursor elements) {
        elements(elements, true, 0);
    }

    void value(BsonCursor element) {
        value(element, 0);
    }

    private void elements(BsonCursor elements, boolean named, int depth) {
        require(depth < MAX_DEPTH);
        out.put(named ? '{' : '[');
        for (boolean first = true; out.size() <= maxBytes && elements.next(); first = false) {
            if (!first) {
                out.put(',');
            }
            if (named) {
                out.string(elements.bytes(), elements.nameStart(), elements.valueStart() - 1);
                out.put(':');
            }
            value(elements, depth);
        }
        out.put(named ? '}' : ']');
    }

    private void value(BsonCursor element, int depth) {
        switch (element.type()) {
            case STRING -> string(element, element.valueStart(), element.valueEnd());
            case INT32 -> out.number(element.int32());
            case INT64 -> int64(element.int64(0));
            case DOUBLE -> floating(Double.longBitsToDouble(element.int64(0)));
            case DECIMAL128 -> decimal(element.int64(8), element.int64(0));
            case BOOLEAN -> out.put(element.bytes()[element.valueStart()] == 0 ? FALSE : TRUE);
            case NULL -> out.put(NULL);
            case DATE_TIME -> date(element.int64(0));
            case OBJECT_ID -> objectId(element.bytes(), element.valueStart());
            case DOCUMENT, ARRAY -> elements(element.open(), element.type() == BsonType.DOCUMENT, depth + 1);
            case BINARY -> binary(element.bytes(), element.valueStart() + 5, element.valueEnd());
            default -> rareValue(element, depth);
        }
    }

    private void rareValue(BsonCursor element, int depth) {
        byte[] bytes = element.bytes();
        int start = element.valueStart();
        int end = element.valueEnd();
        switch (element.type()) {
            case TIMESTAMP -> {
                long value = element.int64(0);
                text("{\"$timestamp\":{\"t\":" + (value >>> 32) + ",\"i\":" + (value & 0xFFFF_FFFFL) + "}");
            }
            case REGULAR_EXPRESSION -> {
                int patternEnd = start;
                while (bytes[patternEnd] != 0) {
                    patternEnd++;
                }
                text("{\"$regularExpression\":{\"pattern\":");
                out.string(bytes, start, patternEnd);
                text(",\"options\":");
                out.string(bytes, patternEnd + 1, end - 1);
                out.put('}');
            }
            case SYMBOL, JAVASCRIPT -> {
                text(element.type() == BsonType.SYMBOL ? "{\"$symbol\":" : "{\"$code\":");
                string(element, start, end);
            }
            case JAVASCRIPT_WITH_SCOPE -> {
                require(end - start >= 14);
                int codeLength = BsonCursor.int32(bytes, start + 4);
                require(codeLength >= 1 && codeLength <= end - start - 13);
                text("{\"$code\":");
                string(element, start + 4, start + 8 + codeLength);
                text(",\"$scope\":");
                elements(new BsonCursor(bytes, start + 8 + codeLength, end), true, depth + 1);
            }
            case DB_POINTER -> {
                text("{\"$dbPointer\":{\"$ref\":");
                string(element, start, end - 12);
                text(",\"$id\":");
                objectId(bytes, end - 12);
                out.put('}');
            }
            case MIN_KEY -> text("{\"$minKey\":1");
            case MAX_KEY -> text("{\"$maxKey\":1");
            case UNDEFINED -> text("{\"$undefined\":true");
            default -> require(false);
        }
        out.put('}');
    }

    /** The bytes from {@code start} are a length, the text and a NUL. */
    private void string(BsonCursor element, int start, int end) {
        require(element.bytes()[end - 1] == 0);
        out.string(element.bytes(), start + 4, start + 4 + Math.min(end - start - 5, maxBytes));
    }

    private void int64(long value) {
        if (value >= -MAX_EXACT_INTEGER && value <= MAX_EXACT_INTEGER) {
            out.number(value);
        } else {
            wrappedLong(value);
        }
    }

    private void wrappedLong(long value) {
        out.put(LONG);
        out.number(value);
        out.put(END_OF_WRAPPER);
    }

    private void floating(double value) {
        double magnitude = Math.abs(value);
        if (magnitude < 1e9 && (magnitude >= 1e-3 || Double.doubleToRawLongBits(value) == 0)) {
            // Most stored doubles were typed with a few places. Division rounds as parsing does, so this test is exact.
            long millionths = Math.round(magnitude * 1e6);
            if ((double) millionths / 1e6 == magnitude) {
                int places = 6;
                for (; places > 1 && millionths % 10 == 0; places--) {
                    millionths /= 10;
                }
                fixedPoint(value < 0, millionths, places);
                return;
            }
        }
        String shortest = NumberOutput.toString(value, true);
        // JavaScript sends a double of this size back padded with zeros, which reads as a different int64.
        boolean mistakenForLong = magnitude > 0x1p53 && magnitude <= 0x1p63;
        text(Double.isFinite(value) && !mistakenForLong ? shortest : "{\"$numberDouble\":\"" + shortest + "\"}");
    }

    private void decimal(long high, long low) {
        out.put(DECIMAL);
        int places = DECIMAL_EXPONENT_BIAS - (int) ((high >>> 49) & 0x3FFF);
        boolean coefficientFitsLong = (high << 15) == 0 && low >= 0;
        if (coefficientFitsLong && places >= 0 && places <= PLAIN_PLACES) {
            fixedPoint(high < 0, low, places);
        } else {
            text(Decimal128.fromIEEE754BIDEncoding(high, low).toString());
        }
        out.put(END_OF_WRAPPER);
    }

    private void fixedPoint(boolean negative, long unscaled, int places) {
        if (negative) {
            out.put('-');
        }
        out.fixedPoint(unscaled, places);
    }

    private void date(long millis) {
        if (millis >= 0 && millis < YEAR_10000) {
            out.put(DATE);
            out.isoDate(millis);
            out.put(END_OF_WRAPPER);
        } else {
            text("{\"$date\":");
            wrappedLong(millis);
            out.put('}');
        }
    }

    private void objectId(byte[] bytes, int start) {
        out.put(OBJECT_ID);
        out.hex(bytes, start, 12);
        out.put(END_OF_WRAPPER);
    }

    private void binary(byte[] bytes, int start, int end) {
        byte subtype = bytes[start - 1];
        if (subtype == BsonBinarySubType.UUID_STANDARD.getValue() && end - start == 16) {
            out.put(UUID);
            out.hex(bytes, start, 4);
            for (int group = 4; group <= 10; group += 2) {
                out.put('-');
                out.hex(bytes, start + group, group == 10 ? 6 : 2);
            }
            out.put(END_OF_WRAPPER);
            return;
        }
        // The old subtype repeats the length before its data.
        int data = subtype == BsonBinarySubType.OLD_BINARY.getValue() && end - start >= 4 ? start + 4 : start;
        text("{\"$binary\":{\"base64\":\"");
        out.put(Base64.getEncoder().encode(Arrays.copyOfRange(bytes, data, data + Math.min(end - data, maxBytes))));
        text("\",\"subType\":\"");
        out.hex(bytes, start - 1, 1);
        text("\"}}");
    }

    private void text(String token) {
        out.put(ascii(token));
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new BsonSerializationException("malformed BSON");
        }
    }
}

package dev.porthole.ejson;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.LocalDate;
import java.util.Arrays;
import tools.jackson.core.io.NumberOutput;

/** JSON's tokens, written straight to UTF-8. */
public final class JsonBuffer {
    private static final byte[] HEX = ascii("0123456789abcdef");
    private static final byte[] REPLACEMENT_CHARACTER = {(byte) 0xEF, (byte) 0xBF, (byte) 0xBD};
    private static final boolean[] PLAIN = plainBytes();
    private static final int MILLIS_A_DAY = 86_400_000;
    private static final int LONGEST_NUMBER = 24;

    private byte[] bytes;
    private int size;

    public JsonBuffer(int expectedSize) {
        bytes = new byte[expectedSize];
    }

    static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }

    private static boolean[] plainBytes() {
        boolean[] plain = new boolean[256];
        Arrays.fill(plain, ' ', 128, true);
        plain['"'] = false;
        plain['\\'] = false;
        return plain;
    }

    public int size() {
        return size;
    }

    void truncate(int newSize) {
        size = newSize;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }

    public void put(char ascii) {
        reserve(1);
        bytes[size++] = (byte) ascii;
    }

    public void put(byte[] token) {
        put(token, 0, token.length);
    }

    /** The comma that a member or an element needs, unless it is the first. */
    public void separate() {
        if (bytes[size - 1] != '{' && bytes[size - 1] != '[') {
            put(',');
        }
    }

    /** Starts a member of an object. */
    public JsonBuffer key(String name) {
        separate();
        string(name);
        put(':');
        return this;
    }

    public void string(String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        string(utf8, 0, utf8.length);
    }

    /** The present time, as a string. */
    public void now() {
        put('"');
        isoDate(System.currentTimeMillis());
        put('"');
    }

    public void number(long value) {
        reserve(LONGEST_NUMBER);
        size = NumberOutput.outputLong(value, bytes, size);
    }

    /** Writes {@code unscaled}, which is not negative, with a point before its last {@code scale} digits. */
    public void fixedPoint(long unscaled, int scale) {
        reserve(LONGEST_NUMBER + scale);
        int start = size;
        size = NumberOutput.outputLong(unscaled, bytes, size);
        if (scale == 0) {
            return;
        }
        int zeros = scale + 1 - (size - start);
        if (zeros > 0) {
            System.arraycopy(bytes, start, bytes, start + zeros, size - start);
            Arrays.fill(bytes, start, start + zeros, (byte) '0');
            size += zeros;
        }
        int point = size - scale;
        System.arraycopy(bytes, point, bytes, point + 1, scale);
        bytes[point] = '.';
        size++;
    }

    void hex(byte[] source, int start, int length) {
        reserve(2 * length);
        byte[] out = bytes;
        int at = size;
        for (int i = start; i < start + length; i++) {
            out[at++] = HEX[(source[i] >> 4) & 15];
            out[at++] = HEX[source[i] & 15];
        }
        size = at;
    }

    /** For the years 1970 to 9999. */
    void isoDate(long epochMillis) {
        reserve(LONGEST_NUMBER);
        LocalDate day = LocalDate.ofEpochDay(epochMillis / MILLIS_A_DAY);
        int millis = (int) (epochMillis % MILLIS_A_DAY);
        twoDigits(day.getYear() / 100);
        twoDigitsThen(day.getYear() % 100, '-');
        twoDigitsThen(day.getMonthValue(), '-');
        twoDigitsThen(day.getDayOfMonth(), 'T');
        twoDigitsThen(millis / 3_600_000, ':');
        twoDigitsThen(millis / 60_000 % 60, ':');
        twoDigits(millis / 1000 % 60);
        if (millis % 1000 != 0) {
            bytes[size++] = '.';
            bytes[size++] = (byte) ('0' + millis / 100 % 10);
            twoDigits(millis % 100);
        }
        bytes[size++] = 'Z';
    }

    /** Quotes stored text. MongoDB also stores text that is not UTF-8, and such a byte becomes U+FFFD. */
    void string(byte[] utf8, int start, int end) {
        reserve(end - start + 2);
        byte[] out = bytes;
        int at = size;
        out[at++] = '"';
        int i = start;
        while (i < end && PLAIN[utf8[i] & 0xFF]) {
            out[at++] = utf8[i++];
        }
        size = at;
        if (i < end) {
            escape(utf8, i, end);
        }
        put('"');
    }

    private void escape(byte[] utf8, int start, int end) {
        int copied = start;
        int i = start;
        while (i < end) {
            int length = PLAIN[utf8[i] & 0xFF] ? 1 : sequenceLength(utf8, i, end);
            if (length > 0) {
                i += length;
                continue;
            }
            put(utf8, copied, i - copied);
            escapeByte(utf8, i);
            copied = ++i;
        }
        put(utf8, copied, end - copied);
    }

    private void escapeByte(byte[] utf8, int index) {
        if (utf8[index] < 0) {
            put(REPLACEMENT_CHARACTER);
            return;
        }
        put('\\');
        int shortForm = "\"\\\n\r\t\b\f".indexOf(utf8[index]);
        if (shortForm >= 0) {
            put("\"\\nrtbf".charAt(shortForm));
        } else {
            put('u');
            put('0');
            put('0');
            hex(utf8, index, 1);
        }
    }

    /** The length of the well-formed sequence of several bytes at {@code start}, or 0 (RFC 3629, section 4). */
    private static int sequenceLength(byte[] utf8, int start, int end) {
        int lead = utf8[start] & 0xFF;
        int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        if (lead < 0xC2 || lead > 0xF4 || length > end - start) {
            return 0;
        }
        int least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        int most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        for (int i = start + 1; i < start + length; i++) {
            int next = utf8[i] & 0xFF;
            if (next < least || next > most) {
                return 0;
            }
            least = 0x80;
            most = 0xBF;
        }
        return length;
    }

    private void put(byte[] source, int start, int length) {
        reserve(length);
        System.arraycopy(source, start, bytes, size, length);
        size += length;
    }

    private void twoDigits(int value) {
        bytes[size++] = (byte) ('0' + value / 10);
        bytes[size++] = (byte) ('0' + value % 10);
    }

    private void twoDigitsThen(int value, char separator) {
        twoDigits(value);
        bytes[size++] = (byte) separator;
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(size + more, bytes.length * 2));
        }
    }
}

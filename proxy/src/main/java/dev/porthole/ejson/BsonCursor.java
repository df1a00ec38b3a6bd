package dev.porthole.ejson;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.bson.BsonSerializationException;
import org.bson.BsonType;

/**
 * Steps through the elements of one encoded document or array, and builds nothing. Every length is checked against
 * the enclosing document: malformed bytes throw {@link BsonSerializationException}.
 */
public final class BsonCursor {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final byte[] bytes;
    private final int terminator;
    private BsonType type = BsonType.END_OF_DOCUMENT;
    private int nameStart;
    private int valueStart;
    private int valueEnd;

    /** Opens the document at {@code offset}, which must end by {@code limit}. */
    public BsonCursor(byte[] bytes, int offset, int limit) {
        require(limit - offset >= 5);
        int size = int32(bytes, offset);
        require(size >= 5 && size <= limit - offset && bytes[offset + size - 1] == 0);
        this.bytes = bytes;
        this.terminator = offset + size - 1;
        this.valueEnd = offset + 4;
    }

    public static int int32(byte[] bytes, int offset) {
        return (int) INT.get(bytes, offset);
    }

    public boolean hasNext() {
        return valueEnd != terminator;
    }

    /** Moves to the next element, if there is one. */
    public boolean next() {
        if (!hasNext()) {
            return false;
        }
        BsonType found = BsonType.findByValue(bytes[valueEnd]);
        require(found != null);
        type = found;
        nameStart = valueEnd + 1;
        valueStart = afterCString(nameStart);
        long size = valueSize();
        require(size <= terminator - valueStart);
        valueEnd = valueStart + (int) size;
        return true;
    }

    /** Moves on to the element of that name, if there is one. */
    public boolean seek(byte[] utf8) {
        while (next()) {
            if (nameIs(utf8)) {
                return true;
            }
        }
        return false;
    }

    public byte[] bytes() {
        return bytes;
    }

    public BsonType type() {
        return type;
    }

    public int nameStart() {
        return nameStart;
    }

    public int nameLength() {
        return valueStart - nameStart - 1;
    }

    public int valueStart() {
        return valueStart;
    }

    public int valueEnd() {
        return valueEnd;
    }

    public String name() {
        return new String(bytes, nameStart, nameLength(), UTF_8);
    }

    public boolean nameIs(byte[] utf8) {
        return Arrays.equals(bytes, nameStart, valueStart - 1, utf8, 0, utf8.length);
    }

    /** The elements of the current document or array. */
    public BsonCursor open() {
        require(type == BsonType.DOCUMENT || type == BsonType.ARRAY);
        return new BsonCursor(bytes, valueStart, valueEnd);
    }

    /** A copy of the current element, as a document of its own. */
    public byte[] asDocument() {
        int size = valueEnd - nameStart + 1;
        byte[] document = new byte[size + 5];
        INT.set(document, 0, document.length);
        System.arraycopy(bytes, nameStart - 1, document, 4, size);
        return document;
    }

    public String string() {
        require(type == BsonType.STRING);
        return new String(bytes, valueStart + 4, valueEnd - valueStart - 5, UTF_8);
    }

    /** The first four bytes of the value. */
    public int int32() {
        return int32(bytes, valueStart);
    }

    /** The eight bytes that start {@code offset} bytes into the value. */
    public long int64(int offset) {
        return (long) LONG.get(bytes, valueStart + offset);
    }

    private long valueSize() {
        return switch (type) {
            case NULL, UNDEFINED, MIN_KEY, MAX_KEY -> 0;
            case BOOLEAN -> 1;
            case INT32 -> 4;
            case INT64, DOUBLE, DATE_TIME, TIMESTAMP -> 8;
            case OBJECT_ID -> 12;
            case DECIMAL128 -> 16;
            case STRING, SYMBOL, JAVASCRIPT -> 4 + length(1);
            case BINARY -> 5 + length(0);
            case DB_POINTER -> 16 + length(1);
            case DOCUMENT, ARRAY, JAVASCRIPT_WITH_SCOPE -> length(5);
            case REGULAR_EXPRESSION -> afterCString(afterCString(valueStart)) - valueStart;
            case END_OF_DOCUMENT -> throw malformed();
        };
    }

    private long length(int least) {
        require(terminator - valueStart >= 4 && int32() >= least);
        return int32();
    }

    private int afterCString(int start) {
        for (int i = start; i < terminator; i++) {
            if (bytes[i] == 0) {
                return i + 1;
            }
        }
        throw malformed();
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw malformed();
        }
    }

    private static BsonSerializationException malformed() {
        return new BsonSerializationException("malformed BSON");
    }
}

package dev.porthole.wire;

import static dev.porthole.ejson.BsonCursor.int32;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.bson.BsonSerializationException;
import org.bson.BsonType;

/**
 * Collects a reply's document as it arrives, and drops the part of a batch that lies past the reader's capacity. The
 * cursor's id comes after the batch, so the end is kept: the result is a well-formed reply with a shorter batch.
 */
final class ReplyBody {
    /** A reply this small is kept whole. A larger one must have begun its batch by here, to be clipped. */
    private static final int HEAD = 32 * 1024;

    /** An array element's type, its index of at most ten digits with a NUL, and the length of its document. */
    private static final int ELEMENT_HEADER = 16;

    /** The start of an array of that name. */
    private static final byte[] VALUES = "\4values\0".getBytes(UTF_8);

    private enum Phase {
        SEEKING_BATCH,
        MEASURING,
        KEEPING_REST
    }

    private final int size;
    private long capacity;
    private Phase phase;
    private byte[] bytes;
    private int kept;
    private int dropped;
    private int toDrop;

    /** How many bytes must be held before the next decision. */
    private int wanted;

    private int cursorOffset;
    private int batchOffset;
    private int nextElement;

    ReplyBody(int size, long capacity) {
        this.size = size;
        this.capacity = capacity;
        boolean whole = size <= Math.max(HEAD, capacity);
        phase = whole ? Phase.KEEPING_REST : Phase.SEEKING_BATCH;
        wanted = whole ? size : HEAD;
        bytes = new byte[wanted];
    }

    boolean isComplete() {
        return kept + dropped == size;
    }

    /** Takes what belongs to the document, and leaves the rest in {@code in}. */
    void read(ByteBuf in) {
        while (in.isReadable() && !isComplete()) {
            if (toDrop > 0) {
                int count = Math.min(toDrop, in.readableBytes());
                in.skipBytes(count);
                toDrop -= count;
                dropped += count;
                continue;
            }
            if (wanted > bytes.length) {
                long doubled = Math.min(2L * bytes.length, wanted + capacity);
                bytes = Arrays.copyOf(bytes, (int) Math.min(size - dropped, Math.max(wanted, doubled)));
            }
            int count = Math.min(wanted - kept, in.readableBytes());
            in.readBytes(bytes, kept, count);
            kept += count;
            while (kept >= wanted && phase != Phase.KEEPING_REST) {
                decide();
            }
        }
    }

    Reply toReply() {
        if (int32(bytes, 0) != kept) {
            throw new BsonSerializationException("a document whose length is not that of its message");
        }
        return new Reply(bytes, dropped > 0);
    }

    private void decide() {
        if (phase == Phase.SEEKING_BATCH && Arrays.equals(bytes, 4, 4 + VALUES.length, VALUES, 0, VALUES.length)) {
            dropValues();
            return;
        } else if (phase == Phase.SEEKING_BATCH) {
            cursorOffset = find(0, Reply.CURSOR, Reply.CURSOR);
            batchOffset = cursorOffset < 0 ? -1 : find(cursorOffset, Reply.FIRST_BATCH, Reply.NEXT_BATCH);
            if (batchOffset < 0) {
                keepRest(0);
            } else {
                phase = Phase.MEASURING;
                expectElementAt(batchOffset + 4);
            }
            return;
        }
        int document = afterName(nextElement + 1);
        int length = int32(bytes, document);
        if (length < 5 || length > batchTerminator() - document) {
            throw new BsonSerializationException("a document that overruns its batch");
        }
        if (length <= capacity) {
            capacity -= length;
            expectElementAt(document + length);
        } else {
            clip(0, cursorOffset, batchOffset);
        }
    }

    /** Of a {@code distinct}, some values are of no use. */
    private void dropValues() {
        batchOffset = 4 + VALUES.length;
        nextElement = batchOffset + 4;
        clip(0, batchOffset);
    }

    private void expectElementAt(int offset) {
        nextElement = offset;
        if (offset >= batchTerminator() || offset + ELEMENT_HEADER >= size) {
            keepRest(0);
        } else {
            wanted = offset + ELEMENT_HEADER;
        }
    }

    private int batchTerminator() {
        int length = int32(bytes, batchOffset);
        if (length < 5 || length > size - batchOffset) {
            throw new BsonSerializationException("a batch that overruns its reply");
        }
        return batchOffset + length - 1;
    }

    private void clip(int... enclosingOffsets) {
        int terminator = batchTerminator();
        int gap = terminator - nextElement;
        int heldTail = Math.max(0, kept - terminator);
        if (heldTail > 0) {
            System.arraycopy(bytes, terminator, bytes, nextElement, heldTail);
        }
        dropped = kept - nextElement - heldTail;
        toDrop = gap - dropped;
        kept = nextElement + heldTail;
        capacity = 0;
        ByteBuffer lengths = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        for (int enclosing : enclosingOffsets) {
            lengths.putInt(enclosing, lengths.getInt(enclosing) - gap);
        }
        keepRest(gap);
    }

    private void keepRest(int gap) {
        phase = Phase.KEEPING_REST;
        wanted = size - gap;
    }

    /** Where the value of either name starts in a document of which only the head has arrived, or -1. */
    private int find(int document, byte[] name, byte[] otherName) {
        int at = document + 4;
        while (at > 0 && at < HEAD / 2 && bytes[at] != 0) {
            int value = afterName(at + 1);
            BsonType type = BsonType.findByValue(bytes[at]);
            if (type == BsonType.DOCUMENT || type == BsonType.ARRAY) {
                if (Arrays.equals(bytes, at + 1, value - 1, name, 0, name.length)
                        || Arrays.equals(bytes, at + 1, value - 1, otherName, 0, otherName.length)) {
                    return value;
                }
            }
            int length = type == null ? -1 : valueLength(type, value);
            at = length < 0 ? -1 : value + length;
        }
        return -1;
    }

    private int valueLength(BsonType type, int value) {
        return switch (type) {
            case BOOLEAN -> 1;
            case INT32 -> 4;
            case INT64, DOUBLE, TIMESTAMP -> 8;
            case STRING -> 4 + int32(bytes, value);
            case DOCUMENT, ARRAY -> int32(bytes, value);
            default -> -1;
        };
    }

    private int afterName(int start) {
        for (int at = start; at + 4 < kept; at++) {
            if (bytes[at] == 0) {
                return at + 1;
            }
        }
        throw new BsonSerializationException("a name without an end");
    }
}

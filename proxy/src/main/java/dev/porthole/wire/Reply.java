package dev.porthole.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.command.Rows;
import dev.porthole.ejson.BsonCursor;
import org.bson.BsonDocument;
import org.bson.BsonSerializationException;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.jspecify.annotations.Nullable;

/** The body of a reply, left as raw BSON. Its batch may have been clipped to the reader's capacity. */
public final class Reply {
    static final byte[] CURSOR = "cursor".getBytes(UTF_8);
    static final byte[] FIRST_BATCH = "firstBatch".getBytes(UTF_8);
    static final byte[] NEXT_BATCH = "nextBatch".getBytes(UTF_8);
    private static final byte[] OK = "ok".getBytes(UTF_8);
    private static final byte[] ID = "id".getBytes(UTF_8);
    private static final byte[] NAMESPACE = "ns".getBytes(UTF_8);

    private final byte[] bytes;
    private final boolean clipped;
    private boolean ok;
    private long cursorId;
    private int batchOffset = -1;
    private @Nullable String namespace;

    Reply(byte[] bytes, boolean clipped) {
        this.bytes = bytes;
        this.clipped = clipped;
        BsonCursor body = new BsonCursor(bytes, 0, bytes.length);
        while (body.next()) {
            if (body.nameIs(OK)) {
                ok = isTrue(body);
            } else if (body.nameIs(CURSOR)) {
                readCursor(body.open());
            }
        }
    }

    private static boolean isTrue(BsonCursor field) {
        return switch (field.type()) {
            case DOUBLE, INT64 -> field.int64(0) != 0;
            case INT32 -> field.int32() != 0;
            case BOOLEAN -> field.bytes()[field.valueStart()] != 0;
            default -> false;
        };
    }

    private void readCursor(BsonCursor cursor) {
        boolean hasId = false;
        while (cursor.next()) {
            if (cursor.nameIs(ID) && cursor.type() == BsonType.INT64) {
                cursorId = cursor.int64(0);
                hasId = true;
            } else if (cursor.nameIs(NAMESPACE) && (!hasId || cursorId != 0)) {
                namespace = cursor.string();
            } else if (cursor.type() == BsonType.ARRAY && (cursor.nameIs(FIRST_BATCH) || cursor.nameIs(NEXT_BATCH))) {
                batchOffset = cursor.valueStart();
            }
        }
        if (!hasId || batchOffset < 0 || (cursorId != 0 && namespace == null)) {
            throw new BsonSerializationException("an incomplete cursor");
        }
    }

    public boolean isOk() {
        return ok;
    }

    /** Zero once the server has nothing more. */
    public long cursorId() {
        return cursorId;
    }

    /** The collection to name when continuing or killing an open cursor. */
    public String cursorCollection() {
        String name = String.valueOf(namespace);
        return name.substring(name.indexOf('.') + 1);
    }

    /**
     * Gives {@code rows} the documents that fit in {@code capacity} bytes.
     *
     * @return the capacity that is left, or a negative number if reading is to stop
     */
    public long deliver(Rows rows, long capacity) {
        if (batchOffset < 0 && clipped) {
            rows.overflow();
            return -1;
        } else if (batchOffset < 0) {
            return deliver(0, rows, capacity);
        }
        long left = capacity;
        BsonCursor batch = new BsonCursor(bytes, batchOffset, bytes.length);
        while (left >= 0 && batch.next()) {
            if (batch.type() != BsonType.DOCUMENT) {
                throw new BsonSerializationException("a batch that holds more than documents");
            }
            left = deliver(batch.valueStart(), rows, left);
        }
        if (left >= 0 && clipped) {
            rows.overflow();
            return -1;
        }
        return left;
    }

    private long deliver(int offset, Rows rows, long capacity) {
        long left = capacity - BsonCursor.int32(bytes, offset);
        if (left < 0) {
            rows.overflow();
            return -1;
        }
        return rows.accept(bytes, offset) ? left : -1;
    }

    /** The whole reply as a tree, for errors and housekeeping. */
    public BsonDocument toDocument() {
        return new RawBsonDocument(bytes).decode(new BsonDocumentCodec());
    }
}

package dev.porthole.wire;

import dev.porthole.command.Rows;
import dev.porthole.ejson.BsonCursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;

/** Keeps what it is given, and stops the reading at {@code limit} documents. */
public final class CollectedRows implements Rows {
    public final List<BsonDocument> documents = new ArrayList<>();
    public boolean overflowed;
    public Thread lastThread;
    private final long capacity;
    private final int limit;

    public CollectedRows() {
        this(2 << 20, Integer.MAX_VALUE);
    }

    public CollectedRows(long capacity, int limit) {
        this.capacity = capacity;
        this.limit = limit;
    }

    @Override
    public long capacity() {
        return capacity;
    }

    @Override
    public boolean accept(byte[] bson, int offset) {
        documents.add(new RawBsonDocument(Arrays.copyOfRange(bson, offset, offset + BsonCursor.int32(bson, offset))));
        lastThread = Thread.currentThread();
        return documents.size() < limit;
    }

    @Override
    public void overflow() {
        overflowed = true;
    }
}

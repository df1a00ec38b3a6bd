package dev.porthole.proxy;

import dev.porthole.command.Rows;
import dev.porthole.ejson.BsonCursor;
import java.util.List;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Reads the reply to a {@code distinct} that is sent as a scout. */
final class ScoutedValues implements Rows {
    /** They are sent back in the next command. */
    private static final long CAPACITY = 128 * 1024;

    private List<List<BsonValue>> found = List.of();

    @Override
    public long capacity() {
        return CAPACITY;
    }

    @Override
    public boolean accept(byte[] bson, int offset) {
        found = List.of(new RawBsonDocument(bson, offset, BsonCursor.int32(bson, offset))
                .decode(new BsonDocumentCodec())
                .getArray("values"));
        return true;
    }

    @Override
    public void overflow() {}

    /** One row of all the values, or none where they were too many. */
    List<List<BsonValue>> found() {
        return found;
    }
}

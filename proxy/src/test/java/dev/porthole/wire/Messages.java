package dev.porthole.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Builds OP_MSG bytes apart from the product's encoder. */
public final class Messages {
    private Messages() {}

    public static byte[] encode(BsonDocument document) {
        ByteBuffer encoded = new RawBsonDocument(document, new BsonDocumentCodec())
                .getByteBuffer()
                .asNIO();
        byte[] bytes = new byte[encoded.remaining()];
        encoded.get(bytes);
        return bytes;
    }

    public static byte[] message(int responseTo, BsonDocument document) {
        return message(responseTo, encode(document));
    }

    public static byte[] message(int responseTo, byte[] body) {
        int size = Frame.BODY_OFFSET + body.length;
        return ByteBuffer.allocate(size)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(size)
                .putInt(7)
                .putInt(responseTo)
                .putInt(Frame.OP_MSG)
                .putInt(0)
                .put((byte) 0)
                .put(body)
                .array();
    }

    public static byte[] withInt(byte[] message, int offset, int value) {
        return ByteBuffer.wrap(message.clone())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(offset, value)
                .array();
    }
}

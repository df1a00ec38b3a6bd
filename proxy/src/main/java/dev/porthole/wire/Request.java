package dev.porthole.wire;

import dev.porthole.gate.Bounds;
import java.util.Arrays;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;

/** Encodes one OP_MSG: a command, then the fields that the pool adds to it. */
public final class Request {
    private static final BsonDocumentCodec CODEC = new BsonDocumentCodec();
    private static final EncoderContext CONTEXT = EncoderContext.builder().build();

    private final BasicOutputBuffer out = new BasicOutputBuffer(512);

    public Request(String database, BsonDocument command) {
        // The length and the request id are filled in later.
        out.writeInt64(0);
        out.writeInt32(0);
        out.writeInt32(Frame.OP_MSG);
        out.writeInt32(0);
        out.writeByte(0);
        open();
        command.forEach(this::element);
        element("$db", new BsonString(database));
    }

    /** The library looks up a codec for each value, so it is left only the rarer types. */
    private void element(String name, BsonValue value) {
        switch (value.getBsonType()) {
            case DOCUMENT -> document(start(name, value).asDocument());
            case ARRAY -> array(start(name, value).asArray());
            case STRING -> out.writeString(start(name, value).asString().getValue());
            case INT32 -> out.writeInt32(start(name, value).asInt32().getValue());
            case INT64 -> out.writeInt64(start(name, value).asInt64().getValue());
            case BOOLEAN -> out.writeByte(start(name, value).asBoolean().getValue() ? 1 : 0);
            default -> with(fields(new BsonDocument(name, value)));
        }
    }

    private BsonValue start(String name, BsonValue value) {
        out.writeByte(value.getBsonType().getValue());
        out.writeCString(name);
        return value;
    }

    private void document(BsonDocument document) {
        if (document instanceof RawBsonDocument raw) {
            out.writeBytes(raw.getBackingArray(), raw.getByteOffset(), raw.getByteLength());
            return;
        }
        int start = open();
        for (Map.Entry<String, BsonValue> member : document.entrySet()) {
            element(member.getKey(), member.getValue());
        }
        close(start);
    }

    private void array(BsonArray array) {
        int start = open();
        for (int i = 0; i < array.size(); i++) {
            element(Integer.toString(i), array.get(i));
        }
        close(start);
    }

    private int open() {
        out.writeInt32(0);
        return out.getPosition() - Integer.BYTES;
    }

    private void close(int start) {
        out.writeByte(0);
        out.writeInt32(start, out.getPosition() - start);
    }

    /** Encodes fields once, for {@link #with} to add to many commands. */
    public static byte[] fields(BsonDocument fields) {
        BasicOutputBuffer buffer = new BasicOutputBuffer(128);
        CODEC.encode(new BsonBinaryWriter(buffer), fields, CONTEXT);
        return Arrays.copyOfRange(buffer.getInternalBuffer(), 4, buffer.getPosition() - 1);
    }

    public Request with(byte[] fields) {
        out.writeBytes(fields);
        return this;
    }

    public Request withMaxTime(long milliseconds) {
        element("maxTimeMS", new BsonInt32((int) Math.min(milliseconds, Integer.MAX_VALUE)));
        return this;
    }

    Frame toFrame(int requestId, Bounds bounds) {
        close(Frame.BODY_OFFSET);
        int size = out.getPosition();
        out.writeInt32(0, size);
        out.writeInt32(4, requestId);

        return new Frame(Arrays.copyOf(out.getInternalBuffer(), size), bounds);
    }
}

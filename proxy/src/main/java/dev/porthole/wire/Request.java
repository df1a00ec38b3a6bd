package dev.porthole.wire;

import dev.porthole.gate.Bounds;
import java.util.Arrays;
import org.bson.BsonBinaryWriter;
import org.bson.BsonDocument;
import org.bson.BsonType;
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
        CODEC.encode(new BsonBinaryWriter(out), command, CONTEXT);
        // The document stays open for more fields.
        out.truncateToPosition(out.getPosition() - 1);
        name(BsonType.STRING, "$db");
        out.writeString(database);
    }

    private void name(BsonType type, String name) {
        out.writeByte(type.getValue());
        out.writeCString(name);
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
        name(BsonType.INT32, "maxTimeMS");
        out.writeInt32((int) Math.min(milliseconds, Integer.MAX_VALUE));
        return this;
    }

    Frame toFrame(int requestId, Bounds bounds) {
        out.writeByte(0);
        int size = out.getPosition();
        out.writeInt32(0, size);
        out.writeInt32(4, requestId);
        out.writeInt32(Frame.BODY_OFFSET, size - Frame.BODY_OFFSET);
        return new Frame(Arrays.copyOf(out.getInternalBuffer(), size), bounds);
    }
}

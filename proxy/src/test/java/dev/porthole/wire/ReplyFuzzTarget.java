package dev.porthole.wire;

import dev.porthole.ejson.PageWriter;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.compression.DecompressionException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.bson.BSONException;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Any bytes from a server, in any pieces, end as a page within its budget or as a protocol failure. */
public final class ReplyFuzzTarget {
    private static final int REQUEST_ID = 1;
    private static final int BUDGET = 1024;

    private ReplyFuzzTarget() {}

    /** The first byte chooses the size of the pieces, and the rest is the message. */
    public static void fuzzerTestOneInput(byte[] input) {
        PageWriter page = PageWriter.documents(0, 5, BUDGET, true);
        ReplyReader reader = new ReplyReader(REQUEST_ID, page.capacity());
        try {
            int piece = input.length == 0 ? 1 : 1 + 16 * Byte.toUnsignedInt(input[0]);
            for (int at = 1; at < input.length; at += piece) {
                Reply reply = reader.read(Unpooled.wrappedBuffer(input, at, Math.min(piece, input.length - at)));
                if (reply != null) {
                    reply.deliver(page, page.capacity());
                    if (page.finish().json().length > BUDGET) {
                        throw new AssertionError("a page over its budget");
                    }
                    return;
                }
            }
        } catch (WireFailure | BSONException | DecompressionException refused) {
            // The connection is closed, and the call fails.
        } finally {
            reader.release();
        }
    }

    public static List<byte[]> seeds() {
        String row = "{a: [1, 2.5, null, true], b: {c: 'text', d: {$date: 0}, e: {$numberDecimal: '1.5'}},"
                + " f: {$oid: '6a9d01000000000000000005'}, g: {$uuid: '0f8fad5b-d9cb-469f-a165-708677289512'},"
                + " h: /a/i, i: {$timestamp: {t: 1, i: 1}}, j: {$numberLong: '9007199254740993'}, k: {$minKey: 1}}";
        String large = "{text: '" + "x".repeat(6000) + "'}, ";
        byte[] small = message("{cursor: {firstBatch: [" + row + "], id: {$numberLong: '0'}, ns: 'a.b'}, ok: 1}");
        return List.of(
                small,
                compressed(small),
                message("{cursor: {nextBatch: [" + large.repeat(6) + "{}], id: {$numberLong: '7'}, ns: 'a.b'}, ok: 1}"),
                message("{ok: 0, code: 2, errmsg: 'no'}"));
    }

    private static byte[] message(String json) {
        ByteBuffer body = new RawBsonDocument(BsonDocument.parse(json), new BsonDocumentCodec())
                .getByteBuffer()
                .asNIO();
        return header(Frame.BODY_OFFSET + body.remaining(), Frame.OP_MSG)
                .putInt(0)
                .put((byte) 0)
                .put(body)
                .array();
    }

    /** Under compressor 0, which changes no byte; the fuzzer finds the others from there. */
    private static byte[] compressed(byte[] seed) {
        byte[] content = Arrays.copyOfRange(seed, 1 + Frame.HEADER_SIZE, seed.length);
        return header(Compressor.HEADER_SIZE + content.length, Compressor.OP_COMPRESSED)
                .putInt(Frame.OP_MSG)
                .putInt(content.length)
                .put((byte) 0)
                .put(content)
                .array();
    }

    private static ByteBuffer header(int length, int opCode) {
        return ByteBuffer.allocate(1 + length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) 4)
                .putInt(length)
                .putInt(0)
                .putInt(REQUEST_ID)
                .putInt(opCode);
    }
}

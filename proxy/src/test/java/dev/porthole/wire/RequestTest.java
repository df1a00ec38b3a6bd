package dev.porthole.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.gate.Bounds;
import java.util.Arrays;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.junit.jupiter.api.Test;

class RequestTest {
    @Test
    void aCommandHasTheBytesThatTheLibraryWouldGiveIt() {
        BsonDocument command = BsonDocument.parse("""
                {find: 'a\\u0000é😀', 'ключ': [1, {$numberLong: '2'}, 0.5, true, false, null, [], {}, [[{a: ''}]], 9, 10, 11],
                 rare: [{$oid: '000000000000000000000001'}, {$date: '2026-01-01T00:00:00Z'}, {$numberDecimal: '1.10'},
                        {$regularExpression: {pattern: 'a', options: 'i'}}, {$minKey: 1}]}""");
        RawBsonDocument raw = RawBsonDocument.parse("{before: 1, inner: {x: [1]}, list: [{y: 2}]}");
        command.append("raw", raw).append("part", raw.get("inner")).append("list", raw.get("list"));

        byte[] frame = new Request("shop", command)
                .withMaxTime(5)
                .toFrame(1, Bounds.HOUSEKEEPING)
                .bytes();

        command.append("$db", new BsonString("shop")).append("maxTimeMS", new BsonInt32(5));
        RawBsonDocument expected = new RawBsonDocument(command, new BsonDocumentCodec());
        assertThat(Arrays.copyOfRange(frame, Frame.BODY_OFFSET, frame.length))
                .isEqualTo(Arrays.copyOf(expected.getBackingArray(), expected.getByteLength()));
    }
}

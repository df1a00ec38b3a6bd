package dev.porthole.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.ejson.BsonCursor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import org.bson.BsonBinaryReader;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.codecs.DecoderContext;

/** Questions that the read rules ask of encoded values. */
final class Encoded {
    private static final int MAX_DEPTH = 200;
    private static final Set<String> NEVER = Set.of("$where", "$function", "$accumulator", "$out", "$merge", "$meta");

    private static final BsonDocumentCodec CODEC = new BsonDocumentCodec();
    private static final DecoderContext DECODING = DecoderContext.builder().build();

    private Encoded() {}

    static void require(boolean holds, String rule) {
        if (!holds) {
            throw new GateRefusal(rule);
        }
    }

    /** At any depth: no JavaScript, no writing operator and no duplicate key, which parsers read differently. */
    static void requireInert(BsonCursor elements, boolean isArray, int depth) {
        require(depth <= MAX_DEPTH, "nested too deeply");
        Keys seen = null;
        while (elements.next()) {
            if (!isArray) {
                // Most documents of a query have one key.
                seen = seen == null && elements.hasNext() ? new Keys() : seen;
                require(seen == null || seen.add(elements), "duplicate key");
                boolean isOperator = elements.bytes()[elements.nameStart()] == '$';
                require(!isOperator || !NEVER.contains(elements.name()), "forbidden operator");
            }
            switch (elements.type()) {
                case DOCUMENT -> requireInert(elements.open(), false, depth + 1);
                case ARRAY -> requireInert(elements.open(), true, depth + 1);
                case JAVASCRIPT, JAVASCRIPT_WITH_SCOPE -> throw new GateRefusal("JavaScript value");
                default -> {}
            }
        }
    }

    /** The value, built anew from its bytes. */
    static BsonValue decoded(BsonCursor value) {
        BsonBinaryReader reader = new BsonBinaryReader(ByteBuffer.wrap(value.asDocument()));
        return CODEC.decode(reader, DECODING).values().iterator().next();
    }

    static boolean isSame(BsonCursor value, RawBsonDocument expected) {
        return value.type() == BsonType.DOCUMENT
                && Arrays.equals(
                        value.bytes(),
                        value.valueStart(),
                        value.valueEnd(),
                        expected.getBackingArray(),
                        expected.getByteOffset(),
                        expected.getByteOffset() + expected.getByteLength());
    }

    static long integer(BsonCursor value) {
        require(value.type() == BsonType.INT32 || value.type() == BsonType.INT64, "not an integer");
        return value.type() == BsonType.INT32 ? value.int32() : value.int64(0);
    }

    /** MongoDB reads zero as "no limit". */
    static void requireWithin(BsonCursor value, long ceiling, String rule) {
        long number = integer(value);
        require(number >= 1 && number <= ceiling, rule);
    }

    static BsonCursor document(BsonCursor value) {
        require(value.type() == BsonType.DOCUMENT, "not a document");
        return value.open();
    }

    static BsonCursor array(BsonCursor value) {
        require(value.type() == BsonType.ARRAY, "not an array");
        return value.open();
    }

    /** The one element of a document such as a stage. */
    static BsonCursor only(BsonCursor value) {
        BsonCursor element = document(value);
        require(element.next() && !element.hasNext(), "not exactly one key");
        return element;
    }

    /** Moves to the element of that name, if there is one. */
    static boolean seek(BsonCursor elements, String name) {
        return elements.seek(name.getBytes(UTF_8));
    }

    static BsonCursor field(BsonCursor elements, String name) {
        if (!seek(elements, name)) {
            throw new GateRefusal(name + " missing");
        }
        return elements;
    }
}

package dev.porthole.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyReaderTest {
    @ParameterizedTest
    @ValueSource(strings = {"none", "zlib", "snappy"})
    void howeverAReplyIsSplitItGivesTheDocumentsThatFitAndItsCursor(String compressor) {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            List<BsonDocument> batch = new ArrayList<>();
            int largest = 1 << random.nextInt(16);
            for (int count = random.nextInt(Math.min(6000, 200_000 / largest)); count > 0; count--) {
                batch.add(random.nextInt(4) == 0 ? new BsonDocument() : padded(random.nextInt(largest)));
            }
            int total =
                    batch.stream().mapToInt(row -> Messages.encode(row).length).sum();
            int capacity = random.nextBoolean() ? random.nextInt(total + 1) : Math.max(0, total - random.nextInt(9));
            byte[] message = compressed(compressor, Messages.message(1, replyOf(batch, random.nextBoolean())));

            Reply reply = read(message, capacity, 1 + random.nextInt(1 << random.nextInt(17)));
            CollectedRows rows = new CollectedRows();
            reply.deliver(rows, capacity);

            int fitting = 0;
            for (int used = 0; fitting < batch.size(); fitting++) {
                used += Messages.encode(batch.get(fitting)).length;
                if (used > capacity) {
                    break;
                }
            }
            assertThat(rows.documents).as("round %d", round).isEqualTo(batch.subList(0, fitting));
            assertThat(rows.overflowed).isEqualTo(fitting < batch.size());
            assertThat(reply.isOk()).isTrue();
            assertThat(reply.cursorId()).isEqualTo(42);
            assertThat(reply.cursorCollection()).isEqualTo("orders.old");
        }
    }

    @Test
    void snappyBackReferencesSurviveEveryPieceSize() {
        List<BsonDocument> batch = Collections.nCopies(150, padded(190));
        byte[] message = compressed("snappy", Messages.message(1, replyOf(batch, true)));

        for (int pieceSize = 1; pieceSize < 300; pieceSize++) {
            CollectedRows rows = new CollectedRows();
            read(message, 100_000, pieceSize).deliver(rows, 100_000);

            assertThat(rows.documents).isEqualTo(batch);
        }
    }

    @Test
    void documentsPastTheCapacityAreNeverHeld() {
        byte[] message = Messages.message(1, replyOf(Collections.nCopies(3, padded(5_000_000)), true));
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        read(message, 2_000_000, 65_536);
        long before = threads.getCurrentThreadAllocatedBytes();

        read(message, 2_000_000, 65_536);

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(500_000);
    }

    @Test
    void aChecksumAndOptionalFlagsArePassedOver() {
        byte[] plain = Messages.message(1, replyOf(List.of(padded(3)), true));
        byte[] message = Arrays.copyOf(plain, plain.length + 4);
        message = Messages.withInt(Messages.withInt(message, 0, message.length), 16, 1 | 1 << 20);

        assertThat(read(message, 100, 3).cursorId()).isEqualTo(42);
    }

    @Test
    void aCompressedReplyMayNotOutgrowTheSizeItDeclares() {
        byte[] message = compressed("zlib", Messages.message(1, replyOf(List.of(padded(100_000)), true)));

        assertThatThrownBy(() -> read(Messages.withInt(message, 20, 500), 100, 4096))
                .hasMessageContaining("longer than it declares");
    }

    private static Reply read(byte[] message, long capacity, int pieceSize) {
        ReplyReader reader = new ReplyReader(1, capacity);
        Reply reply = null;
        for (int at = 0; at < message.length; at += pieceSize) {
            if (reply != null) {
                throw new AssertionError("the reply was complete before its last byte");
            }
            reply = reader.read(Unpooled.wrappedBuffer(message, at, Math.min(pieceSize, message.length - at)));
        }
        reader.release();
        return reply;
    }

    private static byte[] compressed(String compressor, byte[] message) {
        if (compressor.equals("none")) {
            return message;
        }
        EmbeddedChannel channel = new EmbeddedChannel(new Compressor(compressor, 1));
        channel.writeOutbound(Unpooled.wrappedBuffer(message));
        return ByteBufUtil.getBytes(channel.<ByteBuf>readOutbound());
    }

    private static BsonDocument padded(int length) {
        return new BsonDocument("pad", new BsonString("x".repeat(length)));
    }

    private static BsonDocument replyOf(List<BsonDocument> batch, boolean batchFirst) {
        BsonDocument cursor = batchFirst ? new BsonDocument("firstBatch", new BsonArray(batch)) : new BsonDocument();
        cursor.append("id", new BsonInt64(42)).append("ns", new BsonString("shop.orders.old"));
        if (!batchFirst) {
            cursor.append("nextBatch", new BsonArray(batch));
        }
        return batchFirst
                ? new BsonDocument("cursor", cursor).append("ok", new BsonDouble(1))
                : new BsonDocument("ok", new BsonDouble(1)).append("cursor", cursor);
    }
}

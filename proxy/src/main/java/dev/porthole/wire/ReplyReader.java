package dev.porthole.wire;

import static dev.porthole.ejson.BsonCursor.int32;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Reads the one message that answers a request, in whatever pieces it arrives, and never holds it whole. */
final class ReplyReader {
    private static final int MAX_MESSAGE_SIZE = 48_000_000;
    private static final int CHECKSUM_PRESENT = 1;
    private static final int REQUIRED_FLAGS = 0xffff;
    private static final int PREFIX_SIZE = Frame.BODY_OFFSET - Frame.HEADER_SIZE;

    private final int requestId;
    private final long capacity;
    private final byte[] header = new byte[Compressor.HEADER_SIZE];
    private int headerSize = Frame.HEADER_SIZE;
    private int headerRead;

    /** Bytes of the message that have yet to arrive, after its header. */
    private int unread;

    /** Bytes of the OP_MSG that have yet to be seen, after its header and after decompression. */
    private int unseen;

    private Compressor.@Nullable Expander expander;
    private final byte[] prefix = new byte[PREFIX_SIZE];
    private int prefixRead;
    private @Nullable ReplyBody body;

    ReplyReader(int requestId, long capacity) {
        this.requestId = requestId;
        this.capacity = capacity;
    }

    /** Consumes {@code in}, and returns the reply once its last byte has come. */
    @Nullable
    Reply read(ByteBuf in) {
        while (headerRead < headerSize) {
            headerRead = fill(header, headerRead, headerSize, in);
            if (headerRead < headerSize) {
                return null;
            }
            readHeader();
        }
        require(in.readableBytes() <= unread, "bytes after the end of the reply");
        unread -= in.readableBytes();
        if (expander == null) {
            readMessage(in);
        } else {
            expander.expand(in);
        }
        if (unread > 0) {
            return null;
        }
        if (unseen > 0 || body == null) {
            throw malformed("a reply that is shorter than it declares");
        }
        return body.toReply();
    }

    void release() {
        if (expander != null) {
            expander.close();
            expander = null;
        }
    }

    private void readHeader() {
        int length = int32(header, 0);
        require(length >= Frame.BODY_OFFSET + 5 && length <= MAX_MESSAGE_SIZE, "a reply of impossible length");
        require(int32(header, 8) == requestId, "a reply to another request");
        unread = length - headerSize;
        if (headerSize == Compressor.HEADER_SIZE) {
            unseen = int32(header, 20);
            require(int32(header, 16) == Frame.OP_MSG, "a reply that is not OP_MSG");
            require(unseen >= PREFIX_SIZE + 5 && unseen <= MAX_MESSAGE_SIZE, "a reply of impossible length");
            expander = Compressor.expander(header[24], this::readMessage);
        } else if (int32(header, 12) == Compressor.OP_COMPRESSED) {
            headerSize = Compressor.HEADER_SIZE;
        } else {
            require(int32(header, 12) == Frame.OP_MSG, "a reply that is not OP_MSG");
            unseen = unread;
        }
    }

    private void readMessage(ByteBuf in) {
        require(in.readableBytes() <= unseen, "a reply that is longer than it declares");
        unseen -= in.readableBytes();
        if (body == null) {
            prefixRead = fill(prefix, prefixRead, PREFIX_SIZE, in);
            if (prefixRead < PREFIX_SIZE) {
                return;
            }
            int flags = int32(prefix, 0);
            require((flags & REQUIRED_FLAGS & ~CHECKSUM_PRESENT) == 0, "a flag that was not asked for");
            require(prefix[4] == 0, "a section that is not a body");
            int size = unseen + in.readableBytes() - ((flags & CHECKSUM_PRESENT) == 0 ? 0 : 4);
            require(size >= 5, "a reply of impossible length");
            body = new ReplyBody(size, capacity);
        }
        body.read(in);
        // What remains is the checksum, which a client may leave unchecked.
        in.skipBytes(in.readableBytes());
    }

    private static int fill(byte[] target, int filled, int size, ByteBuf in) {
        int count = Math.min(size - filled, in.readableBytes());
        in.readBytes(target, filled, count);
        return filled + count;
    }

    private static void require(boolean wellFormed, String otherwise) {
        if (!wellFormed) {
            throw malformed(otherwise);
        }
    }

    private static WireFailure malformed(String detail) {
        return new WireFailure(WireFailure.Step.PROTOCOL, detail);
    }
}

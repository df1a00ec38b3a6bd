package dev.porthole.transport;

import io.netty.buffer.ByteBuf;
import java.util.Arrays;

/** Gathers the body of one HTTP request. */
final class RequestBody {
    private static final byte[] NO_BYTES = {};

    private final int maxBytes;
    private byte[] bytes = NO_BYTES;
    private int length;

    RequestBody(int maxBytes) {
        this.maxBytes = maxBytes;
    }

    boolean hasRoomFor(long more) {
        return more <= maxBytes - length;
    }

    int capacity() {
        return bytes.length;
    }

    void append(ByteBuf part, boolean last) {
        int end = length + part.readableBytes();
        if (last ? end != bytes.length : end > bytes.length) {
            bytes = Arrays.copyOf(bytes, last ? end : Math.max(end, Math.min(2 * end, maxBytes)));
        }
        part.readBytes(bytes, length, end - length);
        length = end;
    }

    /** The whole body, if the last part has come. It is not kept. */
    byte[] take() {
        byte[] whole = bytes;
        bytes = NO_BYTES;
        return whole;
    }
}

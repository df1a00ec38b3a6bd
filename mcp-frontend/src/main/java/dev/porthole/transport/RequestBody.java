package dev.porthole.transport;

import static dev.porthole.transport.Responses.json;
import static io.netty.handler.codec.http.HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE;
import static io.netty.handler.codec.http.HttpResponseStatus.TOO_MANY_REQUESTS;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.FullHttpResponse;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Gathers the body of one HTTP request, and holds the memory of its call until that ends. */
final class RequestBody {
    private static final byte[] NO_BYTES = {};

    /** A call up to this weight is never refused, so that one caller's large calls cannot keep out another's. */
    private static final int ORDINARY_WEIGHT = 128 * 1024;

    private final int maxBytes;
    private final MessageMemory memory;
    private byte[] bytes = NO_BYTES;
    private int length;
    private int heldWeight;

    RequestBody(int maxBytes, MessageMemory memory) {
        this.maxBytes = maxBytes;
        this.memory = memory;
    }

    /** The refusal, if so many bytes more would be too many. */
    @Nullable
    FullHttpResponse checkRoomFor(long more) {
        return more <= maxBytes - length
                ? null
                : json(
                        REQUEST_ENTITY_TOO_LARGE,
                        Message.oversized(null, maxBytes).reply());
    }

    /** The refusal, if the body cannot be held. */
    @Nullable
    FullHttpResponse append(ByteBuf part, boolean last) {
        FullHttpResponse tooLong = checkRoomFor(part.readableBytes());
        if (tooLong != null) {
            return tooLong;
        }
        int end = length + part.readableBytes();
        if (last ? end != bytes.length : end > bytes.length) {
            bytes = Arrays.copyOf(bytes, last ? end : Math.max(end, Math.min(2 * end, maxBytes)));
        }
        part.readBytes(bytes, length, end - length);
        length = end;
        return last ? takeMemory() : null;
    }

    /** Once, after the last part was taken. */
    Message parse() {
        Message message = Message.parse(bytes);
        bytes = NO_BYTES;
        return message;
    }

    void release() {
        bytes = NO_BYTES;
        if (heldWeight > 0) {
            memory.release(heldWeight);
            heldWeight = 0;
        }
    }

    private @Nullable FullHttpResponse takeMemory() {
        int weight = MessageMemory.weigh(bytes);
        if (weight <= ORDINARY_WEIGHT) {
            return null;
        } else if (!memory.canEverHold(weight)) {
            return json(REQUEST_ENTITY_TOO_LARGE, Message.tooHeavy(bytes).reply());
        } else if (!memory.tryTake(weight)) {
            return json(TOO_MANY_REQUESTS, Message.noRoom(bytes).reply());
        }
        heldWeight = weight;
        return null;
    }
}

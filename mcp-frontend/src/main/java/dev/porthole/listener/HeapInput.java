package dev.porthole.listener;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.handler.codec.ByteToMessageDecoder;

/** Keeps a peer's input in the heap. Netty's read buffers lie outside it, and so would come on top of its limit. */
public final class HeapInput {
    private static final ByteBufAllocator HEAP = new UnpooledByteBufAllocator(false);

    private HeapInput() {}

    public static <D extends ByteToMessageDecoder> D of(D decoder) {
        decoder.setCumulator((_, held, read) -> ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(HEAP, held, moved(read)));
        return decoder;
    }

    private static ByteBuf moved(ByteBuf read) {
        try {
            return Unpooled.copiedBuffer(read);
        } finally {
            read.release();
        }
    }
}

package dev.porthole.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.JdkZlibEncoder;
import io.netty.handler.codec.compression.Snappy;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Wraps the frames that passed the gate in OP_COMPRESSED, which makes the server compress its replies too. */
public final class Compressor extends ChannelOutboundHandlerAdapter {
    /** A name's position, plus one, is its id on the wire. */
    public static final List<String> NAMES = List.of("snappy", "zlib");

    static final int OP_COMPRESSED = 2012;
    static final int HEADER_SIZE = Frame.HEADER_SIZE + 9;
    private static final int NONE = 0;
    private static final int SNAPPY = 1;
    private static final int ZLIB = 2;

    /** Decompresses one message piece by piece. */
    interface Expander {
        void expand(ByteBuf compressed);

        void close();
    }

    private final int id;
    private final int zlibLevel;

    Compressor(String name, int zlibLevel) {
        this.id = NAMES.indexOf(name) + 1;
        this.zlibLevel = zlibLevel;
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        ByteBuf frame = (ByteBuf) message;
        int size = frame.readableBytes() - Frame.HEADER_SIZE;
        // Netty's Snappy encoder keeps positions in shorts. Each message may choose to go uncompressed.
        if (id == SNAPPY && size > Short.MAX_VALUE) {
            context.write(frame, promise);
            return;
        }
        ByteBuf out = Unpooled.buffer(HEADER_SIZE + size);
        out.writeBytes(frame, 12).writeIntLE(OP_COMPRESSED).writeIntLE(frame.readIntLE());
        out.writeIntLE(size).writeByte(id);
        if (id == SNAPPY) {
            new Snappy().encode(frame.slice(), out, size);
            frame.release();
        } else {
            deflate(frame, out);
        }
        context.write(out.setIntLE(0, out.readableBytes()), promise);
    }

    private void deflate(ByteBuf in, ByteBuf out) {
        EmbeddedChannel encoder = new EmbeddedChannel(new JdkZlibEncoder(zlibLevel));
        encoder.writeOutbound(in);
        encoder.finish();
        for (ByteBuf piece = encoder.readOutbound(); piece != null; piece = encoder.readOutbound()) {
            out.writeBytes(piece);
            piece.release();
        }
    }

    /** Null for a message that is wrapped but not compressed. {@code sink} must consume all that it is given. */
    static @Nullable Expander expander(int id, Consumer<ByteBuf> sink) {
        return switch (id) {
            case NONE -> null;
            case SNAPPY -> new SnappyExpander(sink);
            case ZLIB -> new ZlibExpander(sink);
            default -> throw new WireFailure(WireFailure.Step.PROTOCOL, "a compressor that was not offered");
        };
    }

    /** Deflate can expand a thousandfold, so input goes in by slices that keep the output small. */
    private static final class ZlibExpander extends ChannelInboundHandlerAdapter implements Expander {
        private static final int SLICE = 1024;

        private final Consumer<ByteBuf> sink;
        private final EmbeddedChannel decoder;
        private boolean failed;

        ZlibExpander(Consumer<ByteBuf> sink) {
            this.sink = sink;
            this.decoder = new EmbeddedChannel(new JdkZlibDecoder(0), this);
        }

        @Override
        public void expand(ByteBuf compressed) {
            while (compressed.isReadable()) {
                decoder.writeInbound(compressed.readRetainedSlice(Math.min(SLICE, compressed.readableBytes())));
            }
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf piece = (ByteBuf) message;
            try {
                if (!failed) {
                    sink.accept(piece);
                }
            } catch (RuntimeException malformed) {
                failed = true;
                throw malformed;
            } finally {
                piece.release();
            }
        }

        @Override
        public void close() {
            decoder.close();
        }
    }

    /** Snappy compresses in blocks of 64 KiB, so no more output than that is kept for its back references. */
    private static final class SnappyExpander implements Expander {
        private static final int WINDOW = 64 * 1024;
        private static final int SLICE = 4096;

        /** A back reference of three bytes stands for up to 64. */
        private static final int MAX_EXPANSION = 22;

        /** The most bytes of a tag that can be left over from the slice before. */
        private static final int LONGEST_TAG = 5;

        private final Consumer<ByteBuf> sink;
        private final Snappy snappy = new Snappy();
        /** Netty's decoder would reserve the whole length that opens the stream, so it is given 1 in its place. */
        private final ByteBuf pending = Unpooled.buffer().writeByte(1);

        private final ByteBuf window = Unpooled.buffer();
        private boolean started;

        SnappyExpander(Consumer<ByteBuf> sink) {
            this.sink = sink;
        }

        @Override
        public void expand(ByteBuf compressed) {
            while (!started && compressed.isReadable()) {
                // The length ends at its first byte without the high bit.
                started = compressed.readByte() >= 0;
            }
            while (compressed.isReadable()) {
                int count = Math.min(SLICE, compressed.readableBytes());
                pending.writeBytes(compressed, count);
                int seen = window.writerIndex();
                // Netty's decoder does not grow its output for a back reference.
                window.ensureWritable(pending.readableBytes() + MAX_EXPANSION * (count + LONGEST_TAG));
                snappy.decode(pending, window);
                pending.discardReadBytes();
                sink.accept(window.slice(seen, window.writerIndex() - seen));
                if (window.writerIndex() > 2 * WINDOW) {
                    window.readerIndex(window.writerIndex() - WINDOW).discardReadBytes();
                }
            }
        }

        @Override
        public void close() {
            pending.release();
            window.release();
        }
    }
}

package dev.porthole.listener;

import dev.porthole.proxy.Proxy;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

public final class Listeners {
    /** What the kernel may hold for a connection in each direction. Left alone, it would grow to megabytes. */
    public static final int SOCKET_BUFFER = 256 * 1024;

    /** A channel with its handlers, while idle. */
    public static final int CONNECTION_BYTES = 4 * 1024;

    // In each round of an event loop: many new connections, so that none queues behind a flood, and little from each.
    private static final int ACCEPTS_A_ROUND = 256;
    private static final int READS_A_ROUND = 2;

    private Listeners() {}

    /** Blocks until the port is open. {@code accept} sets up each connection, on that connection's event loop. */
    public static Channel open(InetSocketAddress address, EventLoopGroup loops, Consumer<Channel> accept)
            throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(Proxy.serverChannel())
                .option(
                        ChannelOption.RECVBUF_ALLOCATOR,
                        new ServerChannelRecvByteBufAllocator().maxMessagesPerRead(ACCEPTS_A_ROUND))
                .childOption(
                        ChannelOption.RECVBUF_ALLOCATOR,
                        new AdaptiveRecvByteBufAllocator().maxMessagesPerRead(READS_A_ROUND))
                // Linux doubles these.
                .option(ChannelOption.SO_RCVBUF, SOCKET_BUFFER / 2)
                .childOption(ChannelOption.SO_SNDBUF, SOCKET_BUFFER / 2)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        accept.accept(channel);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        return bound.channel();
    }
}

package dev.porthole.wire;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;

/** The one place that chooses Netty's transport. NIO needs no native library unpacked at the start. */
public final class Transports {
    private Transports() {}

    public static EventLoopGroup newGroup(int threads) {
        return new MultiThreadIoEventLoopGroup(
                threads, new DefaultThreadFactory("porthole-loop"), NioIoHandler.newFactory());
    }

    public static Class<? extends ServerChannel> serverChannel() {
        return NioServerSocketChannel.class;
    }

    static Channel newChannel() {
        return new NioSocketChannel();
    }
}

package dev.porthole.admin;

import dev.porthole.proxy.Proxy;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.timeout.ReadTimeoutHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Supplier;

/** The listener for probes and metrics. It shares the event loops, so a stuck loop fails {@code /livez}. */
public final class AdminServer implements AutoCloseable {
    private static final int MAX_BODY_BYTES = 1024;
    private static final int IDLE_SECONDS = 10;

    private final Channel listener;

    /** The obstacle is the reason, if any, why the process should get no traffic. */
    public AdminServer(
            InetSocketAddress address,
            EventLoopGroup loops,
            Supplier<Optional<String>> obstacle,
            PrometheusMetrics metrics)
            throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(Proxy.serverChannel())
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(
                                        new ReadTimeoutHandler(IDLE_SECONDS),
                                        new HttpServerCodec(),
                                        new HttpObjectAggregator(MAX_BODY_BYTES),
                                        new AdminHandler(obstacle, metrics));
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        listener = bound.channel();
    }

    @Override
    public void close() {
        listener.close();
    }
}

package dev.porthole.admin;

import dev.porthole.listener.Listeners;
import dev.porthole.listener.RequestDecoder;
import dev.porthole.memory.MemoryAccount;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Supplier;

/** The listener for probes and metrics. It shares the event loops, so a stuck loop fails {@code /livez}. */
public final class AdminServer implements AutoCloseable {
    private final Channel listener;

    /** The obstacle is the reason, if any, why the process should get no traffic. */
    public AdminServer(
            InetSocketAddress address,
            EventLoopGroup loops,
            MemoryAccount memory,
            Supplier<Optional<String>> obstacle,
            PrometheusMetrics metrics)
            throws IOException {
        listener = Listeners.open(address, loops, channel -> {
            RequestDecoder decoder =
                    RequestDecoder.addTo(channel.pipeline(), memory.open(channel, Listeners.CONNECTION_BYTES));
            channel.pipeline().addLast(new AdminHandler(decoder, obstacle, metrics));
        });
    }

    @Override
    public void close() {
        listener.close();
    }
}

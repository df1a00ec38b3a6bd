package dev.porthole.transport;

import dev.porthole.environment.InvalidSettings;
import dev.porthole.gateway.Gateway;
import dev.porthole.listener.Listeners;
import dev.porthole.listener.RequestDecoder;
import dev.porthole.mcp.Dispatcher;
import dev.porthole.memory.Holding;
import io.netty.channel.Channel;
import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stateless Streamable HTTP: the listener and its connections. */
public final class HttpTransport implements Transport {
    private static final Logger LOG = LoggerFactory.getLogger(HttpTransport.class);

    /** A TLS session, with a record or a handshake message half received. */
    private static final int TLS_BYTES = 40 * 1024;

    private final ChannelGroup connections;
    private final Channel listener;
    private final CompletableFuture<Void> finished = new CompletableFuture<>();
    private volatile boolean draining;

    /** @throws InvalidSettings if the address or the TLS files cannot be used */
    public HttpTransport(
            Dispatcher dispatcher, Gateway gateway, EventLoopGroup loops, HttpSettings settings, int maxBodyBytes) {
        InetSocketAddress address = new InetSocketAddress(settings.host(), settings.port());
        if (address.isUnresolved()) {
            throw new InvalidSettings("MCP_HTTP_HOST", "is neither an address nor a name that resolves");
        }
        ListenerTls tls = settings.tls() == null ? null : new ListenerTls(settings.tls());
        Endpoint endpoint = new Endpoint(
                dispatcher,
                gateway,
                new HostRules(settings.allowedHosts(), address.getAddress()),
                new CancellableCalls(),
                new DefaultEventLoop(new DefaultThreadFactory("porthole-large", true)),
                tls == null ? "http://" : "https://",
                maxBodyBytes);
        connections = new DefaultChannelGroup(loops.next());
        try {
            listener = Listeners.open(address, loops, channel -> accept(channel, endpoint, tls));
        } catch (IOException e) {
            throw new InvalidSettings(
                    "MCP_HTTP_HOST and MCP_HTTP_PORT",
                    "cannot listen on " + NetUtil.toSocketAddressString(address) + ": " + e.getMessage());
        }
        LOG.info("Listening on {}{}{}", endpoint.scheme(), NetUtil.toSocketAddressString(address), Endpoint.PATH);
    }

    private void accept(Channel channel, Endpoint endpoint, @Nullable ListenerTls tls) {
        Holding holding =
                endpoint.gateway().memory().open(channel, Listeners.CONNECTION_BYTES + (tls == null ? 0 : TLS_BYTES));
        if (tls != null) {
            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
        }
        RequestDecoder decoder = RequestDecoder.addTo(channel.pipeline(), holding);
        channel.pipeline().addLast(new HttpConnection(endpoint, decoder, holding));
        connections.add(channel);
        if (draining) {
            channel.close();
        }
    }

    @Override
    public void drain() {
        draining = true;
        listener.close().addListener(closed -> {
            connections.newCloseFuture().addListener(all -> finished.complete(null));
            connections.forEach(channel -> channel.pipeline().fireUserEventTriggered(HttpConnection.DRAIN));
        });
    }

    @Override
    public CompletableFuture<Void> finished() {
        return finished;
    }
}

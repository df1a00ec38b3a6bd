package dev.porthole.demo.bench.traffic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.porthole.demo.process.Loopback;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One MCP session on one kept-alive connection to a loopback port. All of them share one thread. */
public final class HttpConnection implements Connection {
    private static final EventLoopGroup LOOP =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("load", true), NioIoHandler.newFactory());
    private static final int MAX_REPLY = 16 << 20;
    private static final String SESSION = "Mcp-Session-Id";

    private final Channel channel;
    private volatile String head;
    private volatile @Nullable String session;
    private volatile CompletableFuture<String> pending = new CompletableFuture<>();

    public HttpConnection(int port, @Nullable String token, @Nullable SslContext tls) {
        head = "POST /mcp HTTP/1.1\r\nHost: " + Loopback.HOST + ":" + port
                + "\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
                + (token == null ? "" : "Authorization: Bearer " + token + "\r\n");
        channel = new Bootstrap()
                .group(LOOP)
                .channel(NioSocketChannel.class)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel socket) {
                        if (tls != null) {
                            socket.pipeline().addLast(tls.newHandler(socket.alloc(), Loopback.HOST, port));
                        }
                        socket.pipeline()
                                .addLast(new HttpResponseDecoder(), new HttpObjectAggregator(MAX_REPLY), new Replies());
                    }
                })
                .connect(Loopback.HOST, port)
                .syncUninterruptibly()
                .channel();
        Rpc.initialize(this);
        head = head + "MCP-Protocol-Version: " + Rpc.PROTOCOL + "\r\n"
                + (session == null ? "" : SESSION + ": " + session + "\r\n");
        Rpc.await(post(Rpc.INITIALIZED));
    }

    @Override
    public CompletableFuture<String> send(String request) {
        String id = Rpc.nextId();
        return post(Rpc.message(id, request)).thenApply(reply -> reply.replace(id, ""));
    }

    private CompletableFuture<String> post(String body) {
        CompletableFuture<String> reply = new CompletableFuture<>();
        pending = reply;
        String request = head + "Content-Length: " + body.length() + "\r\n\r\n" + body;
        ByteBuf bytes = channel.alloc().buffer(request.length()).writeBytes(request.getBytes(ISO_8859_1));
        channel.writeAndFlush(bytes, channel.voidPromise());
        if (!channel.isActive()) {
            reply.completeExceptionally(new IllegalStateException("the connection is closed"));
        }
        return reply;
    }

    @Override
    public void close() {
        channel.close().syncUninterruptibly();
    }

    private final class Replies extends SimpleChannelInboundHandler<FullHttpResponse> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
            if (session == null) {
                session = response.headers().get(SESSION);
            }
            String body = response.content().toString(ISO_8859_1);
            if (response.status().codeClass() == HttpStatusClass.SUCCESS) {
                pending.complete(body);
            } else {
                pending.completeExceptionally(new IllegalStateException("HTTP " + response.status() + ": " + body));
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            pending.completeExceptionally(new IllegalStateException("the connection closed"));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            pending.completeExceptionally(cause);
            context.close();
        }
    }
}

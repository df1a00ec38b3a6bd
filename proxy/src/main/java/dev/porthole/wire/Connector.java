package dev.porthole.wire;

import com.mongodb.MongoCredential;
import com.mongodb.ServerAddress;
import dev.porthole.wire.WireFailure.Step;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Opens connections: DNS, TCP, TLS, the handshake and the login. Its futures fail with a {@link WireFailure}. */
public final class Connector {
    private static final String GATE = "gate";

    private final ConnectionSettings settings;
    private final LongAdder gateRefusals;
    private final @Nullable Authentication login;

    public Connector(ConnectionSettings settings, LongAdder gateRefusals) {
        this.settings = settings;
        this.gateRefusals = gateRefusals;
        MongoCredential credential = settings.credential();
        this.login = credential == null ? null : new Authentication(credential);
    }

    public boolean logsIn() {
        return login != null;
    }

    /** A connection that has been greeted and no more. */
    public CompletableFuture<Connection> openForMonitoring(ServerAddress address, EventLoop loop) {
        return open(address, loop, false);
    }

    public CompletableFuture<Connection> openForCalls(ServerAddress address, EventLoop loop) {
        return open(address, loop, true);
    }

    private CompletableFuture<Connection> open(ServerAddress address, EventLoop loop, boolean forCalls) {
        return resolve(address.getHost(), loop)
                .thenComposeAsync(found -> connect(found, address.getPort(), loop), loop)
                .thenCompose(channel -> establish(channel, address, forCalls));
    }

    private CompletableFuture<List<InetAddress>> resolve(String host, EventLoop loop) {
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
        if (literal != null) {
            return CompletableFuture.completedFuture(List.of(literal));
        }
        CompletableFuture<List<InetAddress>> found = Blocking.call(() -> {
            try {
                return List.of(InetAddress.getAllByName(host));
            } catch (UnknownHostException unknown) {
                throw WireFailure.of(Step.DNS, unknown);
            }
        });
        loop.schedule(
                () -> found.completeExceptionally(WireFailure.timeout(Step.DNS)),
                settings.timeout().toNanos(),
                TimeUnit.NANOSECONDS);
        return found;
    }

    /** Tries each address in turn: a name often has an IPv6 address at which nothing listens. */
    private CompletableFuture<Channel> connect(List<InetAddress> candidates, int port, EventLoop loop) {
        Channel channel = Transports.newChannel();
        channel.config()
                .setConnectTimeoutMillis((int) Math.min(settings.timeout().toMillis(), Integer.MAX_VALUE));
        channel.pipeline().addLast(GATE, new FrameGate(gateRefusals));
        return after(loop.register(channel), Step.TCP)
                .thenCompose(
                        registered -> after(channel.connect(new InetSocketAddress(candidates.get(0), port)), Step.TCP))
                .thenApply(connected -> channel)
                .exceptionallyCompose(failure -> {
                    channel.close();
                    return candidates.size() == 1
                            ? CompletableFuture.failedFuture(failure)
                            : connect(candidates.subList(1, candidates.size()), port, loop);
                });
    }

    private CompletableFuture<Connection> establish(Channel channel, ServerAddress address, boolean forCalls) {
        Connection connection = new Connection(channel, settings.timeout());
        channel.pipeline().addLast(connection);
        Tls tls = settings.tls();
        CompletableFuture<Boolean> secured = tls == null
                ? CompletableFuture.completedFuture(true)
                : after(tls.secure(channel, address, settings.timeout()), Step.TLS);
        return secured.thenCompose(ready -> greet(connection, forCalls))
                .thenCompose(greeted ->
                        forCalls && login != null ? login.perform(connection) : CompletableFuture.completedFuture(true))
                .handle((loggedIn, failure) -> {
                    if (failure != null) {
                        channel.close();
                        throw WireFailure.of(Step.HELLO, failure).during(Step.HELLO);
                    }
                    // Only now, since the handshake and the login must never be compressed.
                    startCompression(channel, connection.greeting());
                    return connection;
                });
    }

    private CompletableFuture<Boolean> greet(Connection connection, boolean forCalls) {
        Request hello = new Request("admin", hello(forCalls));
        long start = System.nanoTime();
        return connection.ask(hello).thenApply(answer -> {
            if (!ErrorReply.isOk(answer)) {
                throw new WireFailure(Step.HELLO, new ErrorReply(answer));
            }
            if (settings.loadBalanced() && !answer.containsKey("serviceId")) {
                throw new WireFailure(Step.HELLO, "loadBalanced=true is set, but the server is not behind a balancer");
            }
            connection.greeted(answer, System.nanoTime() - start);
            return true;
        });
    }

    private BsonDocument hello(boolean forCalls) {
        String version = Objects.requireNonNullElse(Connector.class.getPackage().getImplementationVersion(), "0");
        BsonDocument client = new BsonDocument()
                .append("application", new BsonDocument("name", new BsonString(settings.applicationName())))
                .append(
                        "driver",
                        new BsonDocument("name", new BsonString("porthole")).append("version", new BsonString(version)))
                .append("os", new BsonDocument("type", new BsonString(System.getProperty("os.name"))));
        BsonDocument hello = new BsonDocument(settings.loadBalanced() ? "hello" : "isMaster", new BsonInt32(1))
                .append("helloOk", BsonBoolean.TRUE)
                .append("client", client)
                .append("backpressure", new BsonString("2"));
        if (settings.loadBalanced()) {
            hello.append("loadBalanced", BsonBoolean.TRUE);
        }
        if (forCalls) {
            BsonArray compressors = new BsonArray();
            settings.compressors().forEach(name -> compressors.add(new BsonString(name)));
            hello.append("compression", compressors);
            if (login != null) {
                login.askForMechanisms(hello);
            }
        }
        return hello;
    }

    private void startCompression(Channel channel, BsonDocument greeting) {
        for (BsonValue agreed : greeting.getArray("compression", new BsonArray())) {
            String name = agreed.asString().getValue();
            if (settings.compressors().contains(name)) {
                channel.pipeline().addBefore(GATE, "compressor", new Compressor(name, settings.zlibLevel()));
                return;
            }
        }
    }

    private static CompletableFuture<Boolean> after(Future<?> future, Step step) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        future.addListener(outcome -> {
            if (outcome.isSuccess()) {
                done.complete(true);
            } else {
                done.completeExceptionally(WireFailure.of(step, outcome.cause()));
            }
        });
        return done;
    }
}

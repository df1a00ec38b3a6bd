package dev.porthole.cli;

import dev.porthole.environment.Environment;
import dev.porthole.environment.InvalidSettings;
import dev.porthole.gateway.Gateway;
import dev.porthole.gateway.GatewaySettings;
import dev.porthole.logging.StderrLogging;
import dev.porthole.mcp.Dispatcher;
import dev.porthole.mcp.PortholeServer;
import dev.porthole.policy.PolicyException;
import dev.porthole.proxy.Proxy;
import dev.porthole.transport.HttpSettings;
import dev.porthole.transport.HttpTransport;
import dev.porthole.transport.StdioTransport;
import dev.porthole.transport.Transport;
import io.netty.channel.EventLoopGroup;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the server together, runs it, and takes it apart. */
final class Serving {
    private static final Logger LOG = LoggerFactory.getLogger(Serving.class);

    /** Time for the last replies to be written, after the last call's deadline. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    /** Each loop has buffers of its own, and a few of them are enough to saturate a database. */
    private static final int MAX_LOOPS = 4;

    private final Settings settings;
    private final EventLoopGroup loops;
    private final Proxy proxy;
    private final Gateway gateway;
    private final Transport transport;

    private Serving(Environment environment) {
        CompletableFuture<Void> preloaded =
                CompletableFuture.runAsync(PortholeServer::preload, task -> new Thread(task, "preload").start());
        settings = Settings.read(environment);
        StderrLogging.setLevel(settings.logLevel());
        HttpSettings http = settings.http();
        GatewaySettings gatewaySettings = new GatewaySettings(environment, http != null);
        environment.verify();
        int cores = Runtime.getRuntime().availableProcessors();
        loops = Proxy.newEventLoops(http == null ? 1 : Math.min(MAX_LOOPS, (cores + 1) / 2));
        proxy = openProxy(settings, loops);
        SecretRenewal.start(proxy, settings.uriFile());
        gateway = new Gateway(gatewaySettings, settings.policyPath(), settings.allowedDatabases(), proxy, loops);
        // Two threads that initialise the same classes can deadlock.
        preloaded.join();
        Dispatcher dispatcher = new Dispatcher(gateway.calls(), settings.proxy().pages(), http == null);
        transport = http != null
                ? new HttpTransport(dispatcher, gateway, loops, http, settings.maxMessageBytes())
                : StdioTransport.start(
                        dispatcher,
                        gateway,
                        loops.next(),
                        new FileInputStream(FileDescriptor.in),
                        new FileOutputStream(FileDescriptor.out),
                        settings.maxMessageBytes());
    }

    /** Serves until stdin ends or a signal comes, and gives the exit status. */
    static int run() {
        // Nothing that a library prints may reach the protocol's stream.
        System.setOut(System.err);
        Serving serving;
        try {
            serving = new Serving(new Environment(System.getenv()));
        } catch (InvalidSettings | PolicyException mistakes) {
            System.err.println("Porthole cannot start.\n" + mistakes.getMessage());
            return 1;
        }
        Runtime.getRuntime().addShutdownHook(new Thread(serving::stop, "shutdown"));
        serving.gateway.serving();
        LOG.info(
                "Porthole {} is serving {}",
                PortholeServer.VERSION,
                serving.settings.http() == null ? "stdio" : "HTTP");
        if (serving.settings.policyPath() == null) {
            LOG.warn("MCP_CONFIG_PATH is not set, so nothing is exposed. `porthole init` drafts a policy.");
        }
        serving.transport.finished().join();
        return 0;
    }

    static Proxy openProxy(Settings settings, EventLoopGroup loops) {
        try {
            return Proxy.open(settings.proxy(), loops);
        } catch (IllegalArgumentException e) {
            throw new InvalidSettings(Settings.URI, String.valueOf(e.getMessage()));
        }
    }

    private void stop() {
        gateway.draining();
        transport.drain();
        LOG.info("Stopping once the calls in flight are answered");
        long patience = settings.proxy().queryTimeout().plus(GRACE).toMillis();
        boolean drained = transport
                .finished()
                .thenApply(done -> true)
                .completeOnTimeout(false, patience, TimeUnit.MILLISECONDS)
                .join();
        if (!drained) {
            LOG.warn("Giving up on replies still unwritten after {} ms", patience);
        }
        proxy.close();
        gateway.close();
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(1, TimeUnit.SECONDS);
        // After a signal, the JVM's own status would report an orderly stop as a failure.
        Runtime.getRuntime().halt(0);
    }
}

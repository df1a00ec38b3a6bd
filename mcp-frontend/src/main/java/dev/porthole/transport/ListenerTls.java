package dev.porthole.transport;

import dev.porthole.environment.InvalidSettings;
import dev.porthole.listener.HeapInput;
import dev.porthole.pem.Pem;
import dev.porthole.reload.WatchedFile;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** TLS on the listener. Certificates are renewed in place, so new connections follow the files. */
final class ListenerTls {
    private static final Logger LOG = LoggerFactory.getLogger(ListenerTls.class);

    private final WatchedFile<byte[]> certificate;
    private final WatchedFile<byte[]> key;
    private final @Nullable String password;
    private volatile SslContext context;

    ListenerTls(HttpSettings.Tls files) {
        certificate = watch(HttpSettings.Tls.CERTIFICATE, files.certificate());
        key = watch(HttpSettings.Tls.KEY, files.key());
        password = files.keyPassword();
        context = load();
        Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("porthole-tls", true))
                .scheduleWithFixedDelay(this::renew, 1, 1, TimeUnit.SECONDS);
    }

    ChannelHandler newHandler(ByteBufAllocator allocator) {
        return HeapInput.of(context.newHandler(allocator));
    }

    private static WatchedFile<byte[]> watch(String variable, Path file) {
        return new WatchedFile<>(variable, variable, file, bytes -> bytes);
    }

    private void renew() {
        boolean newCertificate = certificate.poll();
        boolean newKey = key.poll();
        try {
            if (newCertificate || newKey) {
                context = load();
                LOG.info("New connections get the new certificate");
            }
        } catch (InvalidSettings e) {
            LOG.error("The last good certificate stays in use. {}", e.getMessage());
        }
    }

    private SslContext load() {
        List<X509Certificate> chain;
        try {
            chain = Pem.certificates(certificate.get());
        } catch (IllegalArgumentException e) {
            throw new InvalidSettings(certificate.name(), "the file holds no PEM certificate");
        }
        try {
            SslContext loaded = serverContext(Pem.privateKey(key.get(), password), chain);
            if (!shakesHands(loaded)) {
                throw new InvalidSettings(key.name(), "the key does not belong to the first certificate");
            }
            return loaded;
        } catch (KeyStoreException e) {
            throw new InvalidSettings(
                    certificate.name(), "the chain must hold each certificate once, followed by its issuer's");
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new InvalidSettings(
                    key.name(),
                    "the file must hold a PEM private key, and an encrypted one needs the right "
                            + HttpSettings.Tls.PASSWORD);
        }
    }

    /** Netty's builder for servers would load Bouncy Castle's provider, to read a sample key of its own. */
    private static SslContext serverContext(PrivateKey key, List<X509Certificate> chain)
            throws IOException, GeneralSecurityException {
        char[] inMemoryOnly = new char[0];
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        store.setKeyEntry("listener", key, inMemoryOnly, chain.toArray(X509Certificate[]::new));
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, inMemoryOnly);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), new TrustManager[0], null);
        return new JdkSslContext(
                context, false, null, IdentityCipherSuiteFilter.INSTANCE, null, ClientAuth.NONE, null, false);
    }

    /** A handshake in memory: nothing else finds out before a client does that a key is another certificate's. */
    private static boolean shakesHands(SslContext context) throws SSLException {
        SslHandler asking = SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .trustManager(InsecureTrustManagerFactory.INSTANCE)
                .endpointIdentificationAlgorithm(null)
                .build()
                .newHandler(ByteBufAllocator.DEFAULT);
        EmbeddedChannel client = new EmbeddedChannel(asking);
        EmbeddedChannel server = new EmbeddedChannel(context.newHandler(ByteBufAllocator.DEFAULT));
        try {
            while (!client.outboundMessages().isEmpty()
                    && !asking.handshakeFuture().isDone()) {
                server.writeInbound(client.<Object>readOutbound());
                while (!server.outboundMessages().isEmpty()) {
                    client.writeInbound(server.<Object>readOutbound());
                }
            }
            return asking.handshakeFuture().isSuccess();
        } catch (DecoderException refused) {
            return false;
        } finally {
            client.releaseOutbound();
            server.releaseOutbound();
        }
    }
}

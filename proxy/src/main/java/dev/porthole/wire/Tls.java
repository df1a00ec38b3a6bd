package dev.porthole.wire;

import com.mongodb.ServerAddress;
import dev.porthole.pem.Pem;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.concurrent.Future;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** TLS to MongoDB, set up from PEM files. */
public final class Tls {
    private final SslContext context;

    /**
     * @param authorities the certificates to trust, or null for those that the JDK trusts
     * @param identity the client's certificate chain and private key, in either order
     * @throws IllegalArgumentException if a file cannot be used
     */
    public Tls(
            @Nullable File authorities,
            @Nullable File identity,
            @Nullable String keyPassword,
            boolean checksCertificate,
            boolean checksHostName) {
        SslContextBuilder builder = SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .endpointIdentificationAlgorithm(checksCertificate && checksHostName ? "HTTPS" : null);
        if (authorities != null) {
            load(
                    "tlsCAFile",
                    authorities,
                    "holds no PEM certificate",
                    pem -> builder.trustManager(Pem.certificates(pem)));
        }
        if (identity != null) {
            load(
                    "tlsCertificateKeyFile",
                    identity,
                    "must hold a PEM certificate and its private key, and an encrypted key needs the right"
                            + " tlsCertificateKeyFilePassword",
                    pem -> builder.keyManager(Pem.privateKey(pem, keyPassword), Pem.certificates(pem)));
        }
        if (!checksCertificate) {
            builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
        }
        try {
            context = builder.build();
        } catch (SSLException unusable) {
            throw new IllegalArgumentException("TLS cannot be set up: " + unusable.getMessage(), unusable);
        }
    }

    private static void load(String option, File file, String otherwise, Consumer<byte[]> loader) {
        try {
            loader.accept(Files.readAllBytes(file.toPath()));
        } catch (IOException unreadable) {
            throw new IllegalArgumentException(option + " " + file + " cannot be read", unreadable);
        } catch (IllegalArgumentException unusable) {
            throw new IllegalArgumentException(option + " " + file + " " + otherwise, unusable);
        }
    }

    /** Starts the handshake on a connected channel. The host's name is sent as SNI. */
    Future<Channel> secure(Channel channel, ServerAddress address, Duration timeout) {
        SslHandler handler = context.newHandler(channel.alloc(), address.getHost(), address.getPort());
        handler.setHandshakeTimeoutMillis(timeout.toMillis());
        // Waiting to say goodbye to a frozen server would hold a place in the pool.
        handler.setCloseNotifyFlushTimeoutMillis(100);
        channel.pipeline().addFirst(handler);
        return handler.handshakeFuture();
    }
}

package dev.porthole.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.mongodb.ServerAddress;
import dev.porthole.pem.Pem;
import dev.porthole.wire.TlsFiles.PemFile;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;

/** TLS to MongoDB, set up from PEM files. */
public final class Tls {
    private final SslContext context;

    /** Throws IllegalArgumentException if a file cannot be used. */
    public Tls(TlsFiles files, boolean checksCertificate, boolean checksHostName) {
        PemFile authorities = files.authorities();
        PemFile identity = files.identity();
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
                    pem -> builder.keyManager(Pem.privateKey(pem, files.keyPassword()), Pem.certificates(pem)));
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

    private static void load(String option, PemFile file, String otherwise, Consumer<byte[]> loader) {
        String text = file.text();
        if (text == null) {
            throw new IllegalArgumentException(option + " " + file.path() + " cannot be read");
        }
        try {
            loader.accept(text.getBytes(ISO_8859_1));
        } catch (IllegalArgumentException unusable) {
            throw new IllegalArgumentException(option + " " + file.path() + " " + otherwise, unusable);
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

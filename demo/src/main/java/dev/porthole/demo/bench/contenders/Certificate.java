package dev.porthole.demo.bench.contenders;

import dev.porthole.demo.process.Folders;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Programs;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;

/** A throwaway certificate for loopback as PEM files, and a client that trusts it alone. */
public record Certificate(Path certificate, Path key, SslContext client) {
    private static final String NAME = "benchmark";

    public static Certificate create(Path folder) {
        Path file = folder.resolve("tls.p12");
        Programs.run(
                Programs.jdkTool("keytool"),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-groupname",
                "secp256r1",
                "-alias",
                NAME,
                "-dname",
                "CN=" + NAME,
                "-ext",
                "san=ip:" + Loopback.HOST,
                "-validity",
                "2",
                "-storepass",
                NAME,
                "-keystore",
                file.toString());
        try {
            KeyStore store = KeyStore.getInstance(file.toFile(), NAME.toCharArray());
            Path certificate = pem(
                    folder.resolve("tls.crt"),
                    "CERTIFICATE",
                    store.getCertificate(NAME).getEncoded());
            Path key = pem(
                    folder.resolve("tls.key"),
                    "PRIVATE KEY",
                    store.getKey(NAME, NAME.toCharArray()).getEncoded());
            return new Certificate(
                    certificate,
                    key,
                    SslContextBuilder.forClient()
                            .trustManager(certificate.toFile())
                            .build());
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Could not make a certificate: " + e, e);
        }
    }

    private static Path pem(Path file, String label, byte[] content) {
        String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        return Folders.write(file, "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n");
    }
}

package dev.porthole.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.porthole.demo.client.Launcher;
import dev.porthole.demo.client.Porthole;
import dev.porthole.demo.process.Waiting;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsIT {
    private static final BouncyCastleProvider PROVIDER = new BouncyCastleProvider();

    @TempDir
    Path folder;

    @Test
    void theListenerServesTlsAndFollowsARenewalButNotHalfOfOne() throws Exception {
        Identity first = Identity.create("RSA");
        Identity second = Identity.create("EC");
        write("tls.crt", first.certificate);
        write("tls.key", first.keys.getPrivate());
        Path loaded = folder.resolve("loaded.log");
        try (Porthole porthole =
                launcher().set("JAVA_OPTS", "-Xlog:class+load:file=" + loaded).http()) {
            assertThat(countTrusting(first, porthole)).isEqualTo("{\"count\":120}");

            write("tls.crt", second.certificate);
            Waiting.until("the half is noticed", () -> porthole.log().contains("The last good certificate"));
            assertThat(countTrusting(first, porthole)).isEqualTo("{\"count\":120}");

            write("tls.key", second.keys.getPrivate());
            Waiting.until("the renewal is noticed", () -> porthole.log().contains("new certificate"));
            assertThat(countTrusting(second, porthole)).isEqualTo("{\"count\":120}");
        }
        assertThat(loaded)
                .as("the provider takes a fifth of the memory")
                .content()
                .contains("PEMParser")
                .doesNotContain("BouncyCastleProvider");
    }

    @Test
    void anEncryptedKeyNeedsItsPassword() throws Exception {
        Identity identity = Identity.create("EC");
        write("tls.crt", identity.certificate);
        write(
                "tls.key",
                new JcaPKCS8Generator(
                        identity.keys.getPrivate(),
                        new JceOpenSSLPKCS8EncryptorBuilder(JcaPKCS8Generator.AES_256_CBC)
                                .setProvider(PROVIDER)
                                .setPassword("right-s3cret".toCharArray())
                                .build()));

        Launcher.Finished wrong =
                launcher().set("MCP_HTTP_TLS_KEY_PASSWORD", "wrong-s3cret").run();

        assertThat(wrong.status()).isOne();
        assertThat(wrong.stderr()).contains("MCP_HTTP_TLS_KEY_PASSWORD").doesNotContain("s3cret");
        try (Porthole porthole =
                launcher().set("MCP_HTTP_TLS_KEY_PASSWORD", "right-s3cret").http()) {
            assertThat(countTrusting(identity, porthole)).isEqualTo("{\"count\":120}");
        }
    }

    @Test
    void theKeyOfAnotherCertificateStopsTheStart() throws Exception {
        write("tls.crt", Identity.create("EC").certificate);
        write("tls.key", Identity.create("EC").keys.getPrivate());

        assertThat(launcher().run().stderr()).contains("MCP_HTTP_TLS_KEY_PATH: the key does not belong");
    }

    @Test
    void aBrokenChainIsBlamedOnTheCertificate() throws Exception {
        Identity identity = Identity.create("EC");
        write("tls.crt", identity.certificate);
        write("tls.key", identity.keys.getPrivate());
        Files.writeString(
                folder.resolve("tls.crt"),
                Files.readString(folder.resolve("tls.crt")).repeat(2));

        assertThat(launcher().run().stderr()).contains("MCP_HTTP_TLS_CERT_PATH: the chain must");
    }

    private Launcher launcher() {
        return Depot.launcher()
                .set("MCP_TRANSPORT", "http")
                .set("MCP_HTTP_AUTH_TOKEN", "t".repeat(32))
                .set("MCP_HTTP_TLS_CERT_PATH", folder.resolve("tls.crt").toString())
                .set("MCP_HTTP_TLS_KEY_PATH", folder.resolve("tls.key").toString());
    }

    /** A private key is written as PKCS#1 or SEC1, as cert-manager writes it. */
    private void write(String name, Object content) throws IOException {
        try (JcaPEMWriter pem = new JcaPEMWriter(Files.newBufferedWriter(folder.resolve(name)))) {
            pem.writeObject(content);
        }
    }

    private static String countTrusting(Identity identity, Porthole porthole) throws Exception {
        KeyStore anchors = KeyStore.getInstance(KeyStore.getDefaultType());
        anchors.load(null);
        anchors.setCertificateEntry("server", identity.certificate);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(anchors);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        try (RawHttp https = new RawHttp(
                porthole,
                tls.getSocketFactory()
                        .createSocket(porthole.url().getHost(), porthole.url().getPort()))) {
            return https.post(Depot.count(1, "parts")).response().text();
        }
    }

    private record Identity(KeyPair keys, X509Certificate certificate) {
        static Identity create(String algorithm) throws Exception {
            boolean rsa = algorithm.equals("RSA");
            KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm, PROVIDER);
            generator.initialize(rsa ? 2048 : 256);
            KeyPair keys = generator.generateKeyPair();
            X500Name name = new X500Name("CN=localhost");
            Instant now = Instant.now();
            return new Identity(
                    keys,
                    new JcaX509CertificateConverter()
                            .getCertificate(new JcaX509v3CertificateBuilder(
                                            name,
                                            BigInteger.ONE,
                                            Date.from(now.minus(Duration.ofDays(1))),
                                            Date.from(now.plus(Duration.ofDays(1))),
                                            name,
                                            keys.getPublic())
                                    .build(new JcaContentSignerBuilder(rsa ? "SHA256withRSA" : "SHA256withECDSA")
                                            .setProvider(PROVIDER)
                                            .build(keys.getPrivate()))));
        }
    }
}

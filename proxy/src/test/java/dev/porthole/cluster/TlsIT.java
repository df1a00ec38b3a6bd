package dev.porthole.cluster;

import static dev.porthole.cluster.Authority.pem;
import static dev.porthole.plan.PoolCommands.connectionStatus;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.porthole.demo.mongo.MongoProcess;
import dev.porthole.demo.process.Loopback;
import dev.porthole.demo.process.Waiting;
import dev.porthole.pem.Pem;
import dev.porthole.wire.Connector;
import dev.porthole.wire.Transports;
import dev.porthole.wire.WireFailure;
import dev.porthole.wire.WireFailure.Step;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaMiscPEMGenerator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.bouncycastle.util.Arrays;
import org.bouncycastle.util.io.pem.PemObject;
import org.bson.BsonDocument;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsIT {
    @TempDir
    static Path folder;

    private static MongoProcess mongod;

    @BeforeAll
    static void startServer() throws Exception {
        Authority authority = new Authority("Test authority");
        Authority stranger = new Authority("Another authority");
        KeyPair rsa = Authority.newKeys("RSA");
        KeyPair ec = Authority.newKeys("EC");
        String pkcs8 = pem(new JcaPKCS8Generator(rsa.getPrivate(), null));
        String client = authority.issue("CN=porthole", rsa);
        write("bundle", stranger.certificate() + authority.certificate());
        write("authority", authority.certificate());
        write("stranger", stranger.certificate());
        write("server", authority.issue("O=Servers,CN=mongod", rsa) + pkcs8);
        write("foreign", new Authority("Test authority").issue("CN=porthole", rsa) + pkcs8);
        write("successor", authority.issue("CN=successor", rsa) + pkcs8);
        write("pkcs8", client + pkcs8);
        write("key-first", "Bag Attributes\n" + pkcs8 + client + authority.certificate());
        byte[] withTrust = Arrays.concatenate(
                Pem.certificates(client.getBytes(UTF_8)).get(0).getEncoded(), new DERSequence().getEncoded());
        write("trusted", pem(new PemObject("TRUSTED CERTIFICATE", withTrust)) + pkcs8);
        write("pkcs1", client + pem(rsa.getPrivate()));
        write("sec1", sec1(ec) + authority.issue("CN=porthole", ec));
        BouncyCastleProvider provider = new BouncyCastleProvider();
        char[] password = "p&ss".toCharArray();
        var modern = new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                .setPRF(PKCS8Generator.PRF_HMACSHA256)
                .setProvider(provider)
                .setPassword(password);
        write("encrypted-pkcs8", client + pem(new JcaPKCS8Generator(rsa.getPrivate(), modern.build())));
        var legacy = new JcePEMEncryptorBuilder("AES-256-CBC").setProvider(provider);
        write("encrypted-pkcs1", client + pem(new JcaMiscPEMGenerator(rsa.getPrivate(), legacy.build(password))));

        mongod = MongoProcess.mongod(
                "--tlsMode=preferTLS",
                "--tlsAllowConnectionsWithoutCertificates",
                "--tlsCertificateKeyFile=" + folder.resolve("server"),
                "--tlsCAFile=" + folder.resolve("authority"));
        for (String user : List.of("CN=porthole", "CN=successor")) {
            mongod.client()
                    .getDatabase("$external")
                    .runCommand(BsonDocument.parse("{createUser: '" + user + "', roles: []}"));
        }
    }

    /** As {@code openssl ecparam -genkey} writes it, with the curve in a block of its own too. */
    private static String sec1(KeyPair keys) throws IOException {
        PrivateKeyInfo key = PrivateKeyInfo.getInstance(keys.getPrivate().getEncoded());
        var curve = key.getPrivateKeyAlgorithm().getParameters().toASN1Primitive();
        var bare = ECPrivateKey.getInstance(key.parsePrivateKey());
        var point =
                SubjectPublicKeyInfo.getInstance(keys.getPublic().getEncoded()).getPublicKeyData();
        return pem(new PemObject("EC PARAMETERS", curve.getEncoded()))
                + pem(new PemObject("EC PRIVATE KEY", new ECPrivateKey(256, bare.getKey(), point, curve).getEncoded()));
    }

    private static void write(String name, String text) throws IOException {
        Files.writeString(folder.resolve(name), text);
    }

    @AfterAll
    static void stopServer() {
        mongod.close();
    }

    /** A tilde in the options stands for the folder of PEM files. */
    private static String uri(String host, String options) {
        return "mongodb://" + host + ":" + mongod.port() + "/?" + options.replace("~", folder + "/");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pkcs8", "key-first", "trusted", "pkcs1", "sec1", "encrypted-pkcs8", "encrypted-pkcs1"})
    void aCertificateLogsInWhateverTheFormOfItsKey(String file) {
        String password = file.startsWith("encrypted") ? "&tlsCertificateKeyFilePassword=p%26ss" : "";
        String options = "authMechanism=MONGODB-X509&tlsCAFile=~bundle&tlsCertificateKeyFile=~" + file + password;
        try (PoolClient client = new PoolClient(uri("127.0.0.1", options))) {
            BsonDocument status = client.read(connectionStatus()).get(0);

            assertThat(status.getDocument("authInfo").getArray("authenticatedUsers"))
                    .containsExactly(BsonDocument.parse("{user: 'CN=porthole', db: '$external'}"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, tls=true&tlsCAFile=~bundle&compressors=snappy",
        "localhost, tlsCAFile=~bundle&tlsAllowInvalidHostnames=true",
        "localhost, tls=true&tlsAllowInvalidCertificates=true",
        "localhost, ssl=true&tlsInsecure=true"
    })
    void aServerThatIsTrustedOrExcusedAnswers(String host, String options) {
        try (PoolClient client = new PoolClient(uri(host, options))) {
            assertThat(client.read(connectionStatus())).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, tls=true, TLS",
        "127.0.0.1, tlsCAFile=~stranger, TLS",
        "127.0.0.1, tlsCAFile=~stranger&tlsAllowInvalidHostnames=true, TLS",
        "localhost, tlsCAFile=~bundle, TLS",
        "127.0.0.1, loadBalanced=true, HELLO",
        "nobody:hunter2@127.0.0.1, tlsCAFile=~bundle, LOGIN",
        "CN%3Dother@127.0.0.1, authMechanism=MONGODB-X509&tlsCAFile=~bundle&tlsCertificateKeyFile=~pkcs8, LOGIN"
    })
    void aFailureNamesItsStep(String host, String options, Step step) {
        WireFailure failure = failureOf(uri(host, options));

        assertThat(failure.step()).isEqualTo(step);
        assertThat(failure).hasMessageContaining("Check").hasMessageNotContaining("hunter2");
    }

    @Test
    void aClientCertificateThatTheServerRejectsIsNamedAsAPossibleCause() {
        assertThat(failureOf(uri("127.0.0.1", "tlsCAFile=~bundle&tlsCertificateKeyFile=~foreign")))
                .hasMessageContaining("tlsCertificateKeyFile");
    }

    @Test
    void aPortWhereNothingListensFailsAtTcp() {
        assertThat(failureOf("mongodb://127.0.0.1:" + Loopback.freePort()).step())
                .isEqualTo(Step.TCP);
    }

    @ParameterizedTest
    @CsvSource({
        "tlsCertificateKeyFile=~encrypted-pkcs8, tlsCertificateKeyFilePassword",
        "tlsCertificateKeyFile=~encrypted-pkcs8&tlsCertificateKeyFilePassword=hunter2, tlsCertificateKeyFilePassword",
        "tlsCertificateKeyFile=~encrypted-pkcs1&tlsCertificateKeyFilePassword=hunter2, tlsCertificateKeyFilePassword",
        "tlsCertificateKeyFile=~authority, private key"
    })
    void aKeyThatCannotBeReadStopsTheStart(String options, String advice) {
        assertThatThrownBy(() -> connectorOf(ClusterUri.parse(uri("127.0.0.1", options))))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(advice)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void newPemFilesAreUsedOnceTheyWorkAndNoCallFailsMeanwhile() throws IOException {
        Path identity = Files.copy(folder.resolve("pkcs8"), folder.resolve("rotated"));
        Path authorities = Files.copy(folder.resolve("authority"), folder.resolve("rotated-authorities"));
        String options = "authMechanism=MONGODB-X509&tlsCAFile=~rotated-authorities&tlsCertificateKeyFile=~rotated";
        Observed server = new Observed(mongod.client());
        try (PoolClient client = new PoolClient(uri("127.0.0.1", options))) {
            assertThat(client.user()).isEqualTo("CN=porthole");
            String successor = Files.readString(folder.resolve("successor"));
            for (String useless : List.of(
                    "",
                    successor.substring(0, successor.length() - 100),
                    Files.readString(folder.resolve("foreign")))) {
                Files.writeString(identity, useless);
                client.cluster.renewSecrets();
                server.failNext(1, "connectionStatus", "closeConnection: true");
                assertThat(client.user()).isEqualTo("CN=porthole");
            }

            Files.writeString(identity, successor);
            Files.copy(folder.resolve("stranger"), authorities, REPLACE_EXISTING);
            client.cluster.renewSecrets();
            server.failNext(1, "connectionStatus", "closeConnection: true");
            assertThat(client.user()).isEqualTo("CN=porthole");

            Files.copy(folder.resolve("bundle"), authorities, REPLACE_EXISTING);
            client.cluster.renewSecrets();
            Waiting.until("the new certificate logs in", () -> client.user().equals("CN=successor"));
        }
    }

    private static Connector connectorOf(ClusterUri uri) {
        return new Secrets(uri, PoolClient.AMPLE, new LongAdder()).start(uri);
    }

    private static WireFailure failureOf(String text) {
        ClusterUri uri = ClusterUri.parse(text);
        EventLoopGroup group = Transports.newGroup(1);
        try {
            return (WireFailure) connectorOf(uri)
                    .openForCalls(uri.hosts().get(0), group.next())
                    .handle((connection, failure) -> failure.getCause())
                    .join();
        } finally {
            group.shutdownGracefully(0, 10, TimeUnit.SECONDS);
        }
    }
}

package dev.porthole.pem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.io.StringWriter;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.util.List;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Encrypted keys, the older forms and certificates are tried against a real server, in the tests of TLS. */
class PemTest {
    @ParameterizedTest
    @CsvSource({"RSA, SHA256withRSA", "EC, SHA256withECDSA", "Ed25519, Ed25519"})
    void aKeySignsHoweverItsFileWasSaved(String algorithm, String scheme) throws Exception {
        KeyPair keys = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        String clean = pem(new JcaPKCS8Generator(keys.getPrivate(), null));
        String other = "-----BEGIN DH PARAMETERS-----\nAAAA\n-----END DH PARAMETERS-----\n";

        for (String saved : List.of(
                clean,
                "\uFEFF" + clean,
                clean.replace("\n", " \r\n"),
                clean.indent(4),
                "Käse\n" + other + clean.strip())) {
            Signature signature = Signature.getInstance(scheme);
            signature.initSign(Pem.privateKey(saved.getBytes(UTF_8), "not needed"));
            signature.update((byte) 1);
            byte[] signed = signature.sign();
            signature.initVerify(keys.getPublic());
            signature.update((byte) 1);

            assertThat(signature.verify(signed)).as(saved).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "-----BEGIN %s-----\nAAAA",
                "-----BEGIN %1$s-----\nAAAA\n-----END %1$s-----",
                "-----BEGIN %1$s-----\n!?\n-----END %1$s-----"
            })
    void aBrokenFileIsRefused(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Pem.privateKey(text.formatted("PRIVATE KEY").getBytes(UTF_8), null));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Pem.certificates(text.formatted("CERTIFICATE").getBytes(UTF_8)));
    }

    private static String pem(Object value) throws IOException {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(value);
        }
        return text.toString();
    }
}

package dev.porthole.pem;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a PEM file, which may hold other blocks and text too. Netty's own reader always loads Bouncy Castle's whole
 * provider, which takes some 20 MiB; here only an encrypted PKCS#8 key does.
 */
public final class Pem {
    private Pem() {}

    /** Throws IllegalArgumentException unless there is a certificate, and all can be read. */
    public static List<X509Certificate> certificates(byte[] file) {
        List<X509Certificate> chain = new ArrayList<>();
        try {
            for (String block : blocks(file, "CERTIFICATE")) {
                // As DER, since the JDK's reader of PEM rejects the trust settings that OpenSSL may append.
                byte[] der = Base64.getMimeDecoder().decode(block.replaceAll("-----[^-]+-----", ""));
                chain.add((X509Certificate)
                        CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(der)));
            }
        } catch (CertificateException e) {
            throw new IllegalArgumentException("a certificate cannot be read", e);
        }
        return chain;
    }

    /** The first key, as PKCS#8, PKCS#1 or SEC1. Throws IllegalArgumentException if there is none that can be read. */
    public static PrivateKey privateKey(byte[] file, @Nullable String password) {
        try (PEMParser parser =
                new PEMParser(new StringReader(blocks(file, "PRIVATE KEY").get(0)))) {
            char[] secret = password == null ? new char[0] : password.toCharArray();
            return new JcaPEMKeyConverter().getPrivateKey(decrypted(parser.readObject(), secret));
        } catch (IOException | OperatorCreationException | PKCSException | RuntimeException e) {
            throw new IllegalArgumentException("no private key can be read", e);
        }
    }

    private static PrivateKeyInfo decrypted(Object key, char[] password)
            throws IOException, OperatorCreationException, PKCSException {
        if (key instanceof PKCS8EncryptedPrivateKeyInfo encrypted) {
            return Pkcs8.decrypt(encrypted, password);
        }
        Object plain = key instanceof PEMEncryptedKeyPair encrypted
                ? encrypted.decryptKeyPair(new BcPEMDecryptorProvider(password))
                : key;
        return plain instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : PrivateKeyInfo.getInstance(plain);
    }

    /** At least one block whose label ends so, unindented: Bouncy Castle finds no indented end line. */
    private static List<String> blocks(byte[] file, String label) {
        List<String> blocks = Pattern.compile("(?s)-----BEGIN ([A-Z0-9 ]*" + label + ")-----.*?-----END \\1-----")
                .matcher(new String(file, ISO_8859_1))
                .results()
                .map(block -> block.group().replaceAll("(?m)^[ \\t]+|[ \\t]+$", ""))
                .toList();
        if (blocks.isEmpty()) {
            throw new IllegalArgumentException("there is no " + label);
        }
        return blocks;
    }

    /** A class apart, so that the provider is not even loaded for other keys. */
    private static final class Pkcs8 {
        static PrivateKeyInfo decrypt(PKCS8EncryptedPrivateKeyInfo key, char[] password)
                throws OperatorCreationException, PKCSException {
            return key.decryptPrivateKeyInfo(new JceOpenSSLPKCS8DecryptorProviderBuilder()
                    .setProvider(new BouncyCastleProvider())
                    .build(password));
        }
    }
}

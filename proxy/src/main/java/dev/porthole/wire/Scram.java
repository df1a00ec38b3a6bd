package dev.porthole.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.saslprep.SASLprep;
import dev.porthole.wire.WireFailure.Step;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** The client's side of SCRAM (RFC 5802) as MongoDB speaks it: unlike in the RFC, user names are never normalised. */
final class Scram {
    private static final int MIN_ITERATIONS = 4096;

    /** Far above any real setting, and low enough that a server cannot keep a core busy for long. */
    private static final int MAX_ITERATIONS = 10_000_000;

    private static final String NO_CHANNEL_BINDING = "n,,";

    enum Hash {
        SHA_1("SHA-1", "HmacSHA1", 160),
        SHA_256("SHA-256", "HmacSHA256", 256);

        private final String digest;
        private final String mac;
        private final int bits;

        Hash(String digest, String mac, int bits) {
            this.digest = digest;
            this.mac = mac;
            this.bits = bits;
        }
    }

    /** The client's last message, and the signature by which the server shows that it knows the password too. */
    record Proof(String message, String serverSignature) {
        void verify(String outcome) {
            byte[] given = outcome.split(",", -1)[0].getBytes(UTF_8);
            require(
                    MessageDigest.isEqual(given, ("v=" + serverSignature).getBytes(UTF_8)),
                    "the server could not prove that it knows the password");
        }
    }

    private final Hash hash;
    private final String user;
    private final String password;
    private String derivedFor = "";
    private byte[] saltedPassword = new byte[0];

    Scram(Hash hash, String user, String password) {
        this.hash = hash;
        this.user = user;
        this.password = password;
    }

    /** Finding the JDK's provider takes as long as deriving a key, and needs nothing of the server. */
    void preload() {
        try {
            keyFactory();
            hmac(new byte[1], newNonce());
        } catch (GeneralSecurityException unavailable) {
            // The login will meet this too, and report it.
        }
    }

    private SecretKeyFactory keyFactory() throws GeneralSecurityException {
        return SecretKeyFactory.getInstance("PBKDF2With" + hash.mac);
    }

    static String newNonce() {
        byte[] random = new byte[24];
        new SecureRandom().nextBytes(random);
        return base64(random);
    }

    String mechanism() {
        return "SCRAM-" + hash.digest;
    }

    String firstMessage(String nonce) {
        return NO_CHANNEL_BINDING + bareFirstMessage(nonce);
    }

    private String bareFirstMessage(String nonce) {
        return "n=" + user.replace("=", "=3D").replace(",", "=2C") + ",r=" + nonce;
    }

    /** Blocks for tens of milliseconds, the first time that it meets a salt. */
    Proof answer(String nonce, String challenge) {
        String[] parts = challenge.split(",", -1);
        require(
                parts.length >= 3 && parts[1].startsWith("s=") && parts[2].matches("i=[0-9]{1,9}"),
                "the server's challenge is malformed");
        require(parts[0].startsWith("r=" + nonce), "the server's challenge is for another login");
        int iterations = Integer.parseInt(parts[2].substring(2));
        require(
                iterations >= MIN_ITERATIONS && iterations <= MAX_ITERATIONS,
                "the server asks for " + iterations + " iterations");
        String unproven = "c=" + base64(NO_CHANNEL_BINDING.getBytes(UTF_8)) + "," + parts[0];
        String transcript = bareFirstMessage(nonce) + "," + challenge + "," + unproven;
        try {
            byte[] salted = saltedPassword(parts[1].substring(2), iterations);
            byte[] clientKey = hmac(salted, "Client Key");
            byte[] proof = hmac(MessageDigest.getInstance(hash.digest).digest(clientKey), transcript);
            for (int i = 0; i < proof.length; i++) {
                proof[i] ^= clientKey[i];
            }
            return new Proof(unproven + ",p=" + base64(proof), base64(hmac(hmac(salted, "Server Key"), transcript)));
        } catch (GeneralSecurityException unavailable) {
            throw WireFailure.of(Step.LOGIN, unavailable);
        }
    }

    private synchronized byte[] saltedPassword(String salt, int iterations) throws GeneralSecurityException {
        String parameters = salt + "," + iterations;
        if (!parameters.equals(derivedFor)) {
            PBEKeySpec input = new PBEKeySpec(
                    preparedPassword().toCharArray(), Base64.getDecoder().decode(salt), iterations, hash.bits);
            saltedPassword = keyFactory().generateSecret(input).getEncoded();
            derivedFor = parameters;
        }
        return saltedPassword;
    }

    private String preparedPassword() throws GeneralSecurityException {
        if (hash == Hash.SHA_1) {
            byte[] legacy = (user + ":mongo:" + password).getBytes(UTF_8);
            return HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(legacy));
        }
        // SASLprep leaves printable ASCII alone, and its tables take time to load.
        if (password.matches("[ -~]*")) {
            return password;
        }
        try {
            return new SASLprep().prepareQuery(password);
        } catch (IllegalArgumentException prohibited) {
            // The library's message would quote the character.
            throw new WireFailure(Step.LOGIN, "the password holds a character that SCRAM-SHA-256 prohibits");
        }
    }

    private byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance(hash.mac);
        mac.init(new SecretKeySpec(key, hash.mac));
        return mac.doFinal(text.getBytes(UTF_8));
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new WireFailure(Step.LOGIN, otherwise);
        }
    }
}

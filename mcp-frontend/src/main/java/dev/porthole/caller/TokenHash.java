package dev.porthole.caller;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Tokens are kept and looked up by hash, so neither memory nor the time of a comparison gives one away. */
final class TokenHash {
    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(TokenHash::newDigest);

    private TokenHash() {}

    static String of(String token) {
        return HexFormat.of().formatHex(SHA_256.get().digest(token.getBytes(UTF_8)));
    }

    private static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}

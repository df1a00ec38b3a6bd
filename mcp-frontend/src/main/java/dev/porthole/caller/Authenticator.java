package dev.porthole.caller;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns an {@code Authorization} header into a caller: by the shared token, a named token or a JWT. */
public final class Authenticator implements AutoCloseable {
    private static final String SCHEME = "Bearer ";

    /** The one token that {@code mcp-mongodb} knows. */
    public static final class SharedToken {
        private final String hash;
        private final Caller caller;

        public SharedToken(String secret, Caller caller) {
            this.hash = TokenHash.of(secret);
            this.caller = caller;
        }
    }

    private final @Nullable SharedToken shared;
    private final Supplier<TokenFile> named;
    private final @Nullable JwtVerifier jwts;

    public Authenticator(
            @Nullable SharedToken shared, Supplier<TokenFile> named, @Nullable Issuer issuer, long cacheBytes) {
        this.shared = shared;
        this.named = named;
        this.jwts = issuer == null ? null : new JwtVerifier(issuer, SigningKeys.Timing.DEFAULT, cacheBytes);
    }

    /** Throws IOException if the file could not serve as an issuer's certificate authorities. */
    public static void checkAuthorities(Path file) throws IOException {
        KeyFetcher.trusting(Files.readAllBytes(file));
    }

    /** Throws IOException if the file could not serve as the token for an issuer's keys. */
    public static void checkBearerToken(Path file) throws IOException {
        KeyFetcher.bearerToken(file);
    }

    /**
     * Never blocks. The answer is there at once, except for a new JWT, whose check can be cancelled.
     *
     * @param onDoubt runs, on any thread, if only new keys could still make the token good
     */
    public CompletableFuture<Login> authenticate(@Nullable String header, Runnable onDoubt) {
        if (header == null || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            return completedFuture(LoginFailure.NO_TOKEN);
        }
        String token = header.substring(SCHEME.length()).strip();
        if (token.isEmpty()) {
            return completedFuture(LoginFailure.NO_TOKEN);
        }
        String hash = TokenHash.of(token);
        if (shared != null && shared.hash.equals(hash)) {
            return completedFuture(shared.caller);
        }
        Login login = named.get().find(hash);
        if (login != null) {
            return completedFuture(login);
        }
        return jwts == null ? completedFuture(LoginFailure.UNKNOWN_TOKEN) : jwts.verify(token, hash, onDoubt);
    }

    /** False while there is an issuer whose keys are not known. */
    public boolean isReady() {
        return jwts == null || jwts.hasKeys();
    }

    @Override
    public void close() {
        if (jwts != null) {
            jwts.close();
        }
    }
}

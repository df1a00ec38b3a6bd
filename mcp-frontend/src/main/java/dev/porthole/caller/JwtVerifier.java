package dev.porthole.caller;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.nimbusds.jose.jwk.JWKSet;
import dev.porthole.caller.JwtRules.Verdict;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Instant;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Verifies each JWT once, off the event loops, and remembers it until it expires or the issuer's keys change. */
final class JwtVerifier implements AutoCloseable {
    /** The hash, the verdict and the cache's own entry. */
    private static final int ENTRY_BYTES = 512;

    private final JwtRules rules;
    private final SigningKeys keys;
    private final Cache<String, Verdict> verified;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("porthole-jwt", true));

    /** The attempts that wait for each fetch of the keys. Only {@link #thread} uses the map. */
    private final IdentityHashMap<CompletableFuture<Void>, Set<Attempt>> doubted = new IdentityHashMap<>();

    JwtVerifier(Issuer issuer, SigningKeys.Timing timing, long cacheBytes) {
        this.verified = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(cacheBytes)
                .weigher((String hash, Verdict verdict) -> ENTRY_BYTES + ((Caller) verdict.login()).weight())
                .build();
        this.rules = new JwtRules(issuer);
        this.keys = new SigningKeys(new KeyFetcher(issuer, KeyFetcher.DEADLINE)::fetch, timing);
    }

    /**
     * Nothing here limits how many tokens wait: each belongs to a connection, whose memory is counted.
     *
     * @param onDoubt runs, on any thread, if the token fails under today's keys and must wait for new ones
     */
    CompletableFuture<Login> verify(String token, String hash, Runnable onDoubt) {
        Login known = remembered(hash);
        if (known != null) {
            return CompletableFuture.completedFuture(known);
        }
        Attempt attempt = new Attempt(token, hash, onDoubt);
        thread.execute(attempt);
        return attempt.login;
    }

    boolean hasKeys() {
        return keys.current() != null;
    }

    private Login judge(String token, String hash, @Nullable JWKSet current) {
        // A client's first requests often arrive together.
        Login known = remembered(hash);
        if (known != null) {
            return known;
        }
        Verdict verdict = rules.judge(token, current);
        if (verdict.login() instanceof Caller) {
            verified.put(hash, verdict);
        }
        return verdict.login();
    }

    @SuppressWarnings("ReferenceEquality") // The object changes when the keys do, and comparing keys is slow.
    private @Nullable Login remembered(String hash) {
        Verdict verdict = verified.getIfPresent(hash);
        if (verdict == null || verdict.keys() != keys.current()) {
            return null;
        }
        return Instant.now().isBefore(verdict.expires()) ? verdict.login() : null;
    }

    /** A future cannot forget its dependents, so a slow fetch would keep every attempt that was given up meanwhile. */
    private void retryAfterFetch(Attempt attempt) {
        Set<Attempt> waiting = doubted.computeIfAbsent(keys.refresh(), fetch -> {
            fetch.thenRunAsync(
                    () -> Objects.requireNonNull(doubted.remove(fetch)).forEach(Attempt::retry), thread);
            return ConcurrentHashMap.newKeySet();
        });
        waiting.add(attempt);
        attempt.login.whenComplete((verdict, failure) -> waiting.remove(attempt));
    }

    @Override
    public void close() {
        keys.close();
        thread.shutdownNow();
    }

    /** One token's check. It lets go of the token when it is cancelled, wherever it then waits. */
    private final class Attempt implements Runnable {
        final CompletableFuture<Login> login = new CompletableFuture<>();
        private final String hash;
        private final Runnable onDoubt;
        private volatile @Nullable String token;
        private @Nullable JWKSet tried;
        private @Nullable Login firstVerdict;

        Attempt(String token, String hash, Runnable onDoubt) {
            this.token = token;
            this.hash = hash;
            this.onDoubt = onDoubt;
            login.whenComplete((verdict, failure) -> this.token = null);
        }

        @Override
        public void run() {
            String text = token;
            if (text == null) {
                return;
            }
            try {
                tried = keys.current();
                Login verdict = judge(text, hash, tried);
                if (firstVerdict != null
                        || (verdict != LoginFailure.WRONG_SIGNATURE && verdict != LoginFailure.NO_KEYS)) {
                    login.complete(verdict);
                } else {
                    firstVerdict = verdict;
                    onDoubt.run();
                    retryAfterFetch(this);
                }
            } catch (RuntimeException | StackOverflowError e) {
                login.completeExceptionally(e);
            }
        }

        @SuppressWarnings("ReferenceEquality") // The object changes when the keys do.
        private void retry() {
            if (keys.current() == tried) {
                login.complete(firstVerdict);
            } else {
                run();
            }
        }
    }
}

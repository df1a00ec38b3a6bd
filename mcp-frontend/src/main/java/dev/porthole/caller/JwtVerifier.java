package dev.porthole.caller;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.porthole.caller.JwtRules.Verdict;
import dev.porthole.limit.RecentlyUsed;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Verifies each JWT once, off the event loops, and remembers it until it expires or the issuer's keys change. */
final class JwtVerifier implements AutoCloseable {
    private static final int MAX_REMEMBERED = 4096;
    private static final int MAX_WAITING = 1024;
    private static final int KEY_WAIT_SECONDS = 10;

    private final JwtRules rules;
    private final SigningKeys keys;
    private final RecentlyUsed<String, Verdict> verified = new RecentlyUsed<>(MAX_REMEMBERED);
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("porthole-jwt", true));

    // Apart, so that tokens that wait for unknown keys cannot keep out those with known ones.
    private final Semaphore waitingForThread = new Semaphore(MAX_WAITING);
    private final Semaphore waitingForKeys = new Semaphore(MAX_WAITING);

    JwtVerifier(Issuer issuer, SigningKeys.Timing timing) {
        this.rules = new JwtRules(issuer);
        this.keys = new SigningKeys(new KeyFetcher(issuer)::fetch, timing);
    }

    CompletableFuture<Login> verify(String token, String hash) {
        Login known = remembered(hash);
        if (known != null) {
            return CompletableFuture.completedFuture(known);
        }
        return within(waitingForThread, () -> CompletableFuture.supplyAsync(() -> judge(token, hash), thread))
                .thenCompose(login -> login == LoginFailure.WRONG_SIGNATURE || login == LoginFailure.NO_KEYS
                        ? within(waitingForKeys, () -> judgeWithFreshKeys(token, hash))
                        : CompletableFuture.completedFuture(login));
    }

    boolean hasKeys() {
        return keys.current() != null;
    }

    private CompletableFuture<Login> judgeWithFreshKeys(String token, String hash) {
        return keys.refresh()
                .copy()
                .completeOnTimeout(null, KEY_WAIT_SECONDS, SECONDS)
                .thenApplyAsync(fetched -> judge(token, hash), thread);
    }

    private Login judge(String token, String hash) {
        // A client's first requests often arrive together.
        Login known = remembered(hash);
        if (known != null) {
            return known;
        }
        Verdict verdict = rules.judge(token, keys.current());
        if (verdict.login() instanceof Caller) {
            verified.put(hash, verdict);
        }
        return verdict.login();
    }

    @SuppressWarnings("ReferenceEquality") // The object changes when the keys do, and comparing keys is slow.
    private @Nullable Login remembered(String hash) {
        Verdict verdict = verified.get(hash);
        if (verdict == null || verdict.keys() != keys.current()) {
            return null;
        }
        return Instant.now().isBefore(verdict.expires()) ? verdict.login() : null;
    }

    private static CompletableFuture<Login> within(Semaphore places, Supplier<CompletableFuture<Login>> work) {
        if (!places.tryAcquire()) {
            return CompletableFuture.completedFuture(LoginFailure.OVERLOADED);
        }
        return work.get().whenComplete((login, failure) -> places.release());
    }

    @Override
    public void close() {
        keys.close();
        thread.shutdownNow();
    }
}

package dev.porthole.caller;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An issuer's current keys, kept fresh by a thread of their own. */
final class SigningKeys implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SigningKeys.class);
    private static final int MIN_RSA_BITS = 2048;

    /**
     * @param pause the least time between fetches, which anyone can cause by sending an unknown key's name
     * @param refresh how long a withdrawn key goes unnoticed
     * @param keep how long keys outlive an issuer that does not answer
     */
    record Timing(Duration pause, Duration refresh, Duration keep) {
        static final Timing DEFAULT = new Timing(Duration.ofMillis(750), Duration.ofMinutes(5), Duration.ofHours(24));
    }

    private final Callable<JWKSet> source;
    private final Timing timing;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("porthole-keys", true));

    private volatile @Nullable JWKSet current;
    private volatile long attemptedAt;
    private long fetchedAt;
    private @Nullable String lastFailure;
    private @Nullable CompletableFuture<Void> nextFetch;

    SigningKeys(Callable<JWKSet> source, Timing timing) {
        this.source = source;
        this.timing = timing;
        this.attemptedAt = System.nanoTime() - timing.pause().toNanos();
        thread.scheduleWithFixedDelay(this::fetchIfDue, 0, timing.pause().toNanos(), NANOSECONDS);
    }

    /** The same object for as long as the keys are the same, or null if there are none to trust. */
    @Nullable
    JWKSet current() {
        return current;
    }

    /** Completes after a fetch that began later than this call, whether or not it succeeded. */
    synchronized CompletableFuture<Void> refresh() {
        if (nextFetch == null) {
            nextFetch = new CompletableFuture<>();
            thread.schedule(this::fetch, attemptedAt + timing.pause().toNanos() - System.nanoTime(), NANOSECONDS);
        }
        return nextFetch;
    }

    private void fetchIfDue() {
        long now = System.nanoTime();
        boolean stale = current == null || now - fetchedAt >= timing.refresh().toNanos();
        if (stale && now - attemptedAt >= timing.pause().toNanos()) {
            fetch();
        }
    }

    private void fetch() {
        CompletableFuture<Void> waiting;
        synchronized (this) {
            waiting = nextFetch;
            nextFetch = null;
            attemptedAt = System.nanoTime();
        }
        try {
            adopt(source.call());
        } catch (Exception e) {
            keepOrDrop(e.toString());
        }
        if (waiting != null) {
            waiting.complete(null);
        }
    }

    private void adopt(JWKSet fetched) {
        List<JWK> keys = fetched.toPublicJWKSet().getKeys().stream()
                .filter(key -> !(key instanceof RSAKey) || key.size() >= MIN_RSA_BITS)
                .toList();
        JWKSet before = current;
        if (before == null || !before.getKeys().equals(keys)) {
            current = new JWKSet(keys);
            LOG.info("The issuer has {} usable signing keys", keys.size());
        }
        fetchedAt = System.nanoTime();
        lastFailure = null;
    }

    private void keepOrDrop(String failure) {
        if (System.nanoTime() - fetchedAt > timing.keep().toNanos()) {
            current = null;
        }
        if (!failure.equals(lastFailure)) {
            LOG.warn("Cannot fetch the issuer's signing keys: {}", failure);
        }
        lastFailure = failure;
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}

package dev.porthole.limit;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.bucket4j.Bucket;
import java.time.Duration;

/** A token bucket for each caller. Its libraries load once a limit applies. */
final class Meter {
    static final int MAX_CALLERS = 20_000;

    /** Bucket4j refills at most one token a nanosecond, and nobody can spend this many. */
    private static final long MAX_LIMIT = 10_000_000_000L;

    /** With the limit in the key, a reload that changes it applies at once, and one that does not resets nothing. */
    private record Key(String caller, long limit) {}

    private final Cache<Key, Bucket> buckets;
    private final Duration period;

    Meter(Duration period) {
        this.period = period;
        // After a whole period a bucket is full, as a new one is.
        buckets = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(MAX_CALLERS)
                .expireAfterAccess(period)
                .build();
    }

    /** Takes the amount and returns zero, or takes nothing and returns the nanoseconds until it would be there. */
    long take(String caller, long limit, long amount) {
        return bucket(caller, limit).tryConsumeAndReturnRemaining(amount).getNanosToWaitForRefill();
    }

    /** The nanoseconds until one token is there. */
    long untilAny(String caller, long limit) {
        return bucket(caller, limit).estimateAbilityToConsume(1).getNanosToWaitForRefill();
    }

    long remaining(String caller, long limit) {
        return bucket(caller, limit).getAvailableTokens();
    }

    private Bucket bucket(String caller, long limit) {
        return buckets.get(
                new Key(caller, Math.min(limit, MAX_LIMIT)),
                key -> Bucket.builder()
                        .withNanosecondPrecision()
                        .addLimit(bandwidth -> bandwidth.capacity(key.limit()).refillGreedy(key.limit(), period))
                        .build());
    }
}

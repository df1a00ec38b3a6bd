package dev.porthole.limit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.porthole.command.CallFailure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many calls each caller may have in MongoDB at once.
 *
 * <p>A fixed share cannot do: a few dozen slow queries starve a small server, while as many quick ones are normal. So
 * the share is a window, as in TCP. It starts small, widens by one with each quick answer while calls are waiting, and
 * halves with each slow one. "Slow" is much stricter when there are other callers to protect.
 */
public final class FairShare {
    static final int NARROWEST = 4;
    static final int MAX_WAITING = 512;

    private static final long SLOW_ALONE = SECONDS.toNanos(1);
    private static final long SLOW_IN_COMPANY = MILLISECONDS.toNanos(50);
    private static final long COMPANY_LINGERS = SECONDS.toNanos(30);
    private static final long IDLE = MINUTES.toNanos(1);
    private static final int MAX_IDLE_CALLERS = 4096;

    private final int narrowest;
    private final int widest;
    private final LongSupplier clock;
    private final Map<String, Share> shares = new HashMap<>();

    private @Nullable Share lastToAsk;
    private long companyUntil;

    FairShare(int narrowest, int widest, LongSupplier clock) {
        this.narrowest = narrowest;
        this.widest = widest;
        this.clock = clock;
        this.companyUntil = clock.getAsLong();
    }

    /** No caller gets more than three quarters of the pool. */
    public static FairShare amongMany(int poolSize) {
        return new FairShare(
                Math.max(1, Math.min(NARROWEST, poolSize / 2)), (int) Math.max(1, poolSize * 3L / 4), System::nanoTime);
    }

    /** Where there can only ever be one caller, its share is the whole pool. */
    public static FairShare forOne(int poolSize) {
        return new FairShare(poolSize, poolSize, System::nanoTime);
    }

    /** The refusal of a call that found no room, at once or after waiting. */
    public static CallFailure exhausted() {
        return new CallFailure(
                CallFailure.Kind.BUSY,
                "Your earlier calls are using your whole share of the database."
                        + " Retry in 5 seconds, with fewer calls at once or with filters that use an index.");
    }

    /**
     * Asks for a turn, which must be ended exactly once.
     *
     * @param wake runs, on any thread, when a turn that had to wait begins
     * @return null if too many of the caller's calls are waiting already
     */
    public synchronized @Nullable Turn ask(String caller, Runnable wake) {
        long now = clock.getAsLong();
        Share share = shares.computeIfAbsent(caller, id -> new Share(id, narrowest));
        if (lastToAsk != null && lastToAsk != share && !lastToAsk.isIdleFor(COMPANY_LINGERS, now)) {
            companyUntil = now + COMPANY_LINGERS;
        }
        lastToAsk = share;
        share.usedAt = now;

        boolean waits = !share.waiting.isEmpty() || !hasRoom(share, now);
        if (waits && share.waiting.size() >= MAX_WAITING) {
            return null;
        }
        Turn turn = new Turn(share, wake, waits, now);
        (waits ? share.waiting : share.running).add(turn);
        return turn;
    }

    /** Forgets the callers that have gone quiet. */
    public synchronized void sweep() {
        long now = clock.getAsLong();
        shares.values().removeIf(share -> share.isIdleFor(IDLE, now));
    }

    public synchronized int waiting() {
        return shares.values().stream().mapToInt(share -> share.waiting.size()).sum();
    }

    synchronized int callers() {
        return shares.size();
    }

    private synchronized List<Turn> release(Turn turn, boolean answered) {
        long now = clock.getAsLong();
        Share share = turn.share;
        share.usedAt = now;
        if (!share.running.remove(turn)) {
            share.waiting.remove(turn);
        } else if (isSlow(turn, now)) {
            share.window = Math.max(narrowest, share.window / 2);
        } else if (answered && !share.waiting.isEmpty()) {
            share.window = Math.min(widest, share.window + 1);
        }
        if (share.waiting.isEmpty()) {
            if (share.running.isEmpty() && shares.size() > MAX_IDLE_CALLERS) {
                shares.remove(share.caller, share);
            }
            return List.of();
        }
        List<Turn> begun = new ArrayList<>(2);
        while (!share.waiting.isEmpty() && hasRoom(share, now)) {
            Turn next = share.waiting.iterator().next();
            share.waiting.remove(next);
            next.begunAt = now;
            share.running.add(next);
            begun.add(next);
        }
        return begun;
    }

    /** Slow calls count before they end: a wide window does not admit more while a narrow one's worth drags on. */
    private boolean hasRoom(Share share, long now) {
        if (share.running.size() >= share.window) {
            return false;
        }
        int slow = 0;
        for (Turn oldest : share.running) {
            if (!isSlow(oldest, now)) {
                break;
            }
            slow++;
        }
        return slow < narrowest;
    }

    private boolean isSlow(Turn turn, long now) {
        return now - turn.begunAt > (companyUntil - now > 0 ? SLOW_IN_COMPANY : SLOW_ALONE);
    }

    /** One call's place in its caller's share. */
    public final class Turn {
        private final Share share;
        private final Runnable wake;
        private final boolean hadToWait;
        private long begunAt;

        private Turn(Share share, Runnable wake, boolean hadToWait, long now) {
            this.share = share;
            this.wake = wake;
            this.hadToWait = hadToWait;
            this.begunAt = now;
        }

        public boolean hadToWait() {
            return hadToWait;
        }

        /** Only an answered call widens the window: a cancelled one says nothing of its speed. */
        public void end(boolean answered) {
            for (Turn begun : release(this, answered)) {
                begun.wake.run();
            }
        }
    }

    private static final class Share {
        final String caller;
        final Set<Turn> running = new LinkedHashSet<>();
        final Set<Turn> waiting = new LinkedHashSet<>();
        int window;
        long usedAt;

        Share(String caller, int window) {
            this.caller = caller;
            this.window = window;
        }

        boolean isIdleFor(long nanos, long now) {
            return running.isEmpty() && waiting.isEmpty() && now - usedAt > nanos;
        }
    }
}

package dev.porthole.limit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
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
 * halves with each slow one. "Slow" is much stricter when there are other callers to protect. A caller can
 * still earn a wide window with quick calls and fill it with slow ones, so in company those go back to wait: a read can
 * always be run again.
 */
public final class FairShare {
    static final int MAX_WAITING = 512;

    private static final long SLOW_ALONE = SECONDS.toNanos(1);
    private static final long SLOW_IN_COMPANY = MILLISECONDS.toNanos(50);
    private static final long COMPANY_LINGERS = SECONDS.toNanos(30);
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

    /** No caller is sure of more than half the pool, or ever gets more than three quarters. */
    public static FairShare amongMany(int narrowest, int poolSize) {
        return new FairShare(
                Math.max(1, Math.min(narrowest, poolSize / 2)), (int) Math.max(1, poolSize * 3L / 4), System::nanoTime);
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
     * @param changed runs, on any thread, after the turn has begun or been sent back to wait
     * @return null if too many of the caller's calls are waiting already
     */
    public synchronized @Nullable Turn ask(String caller, Runnable changed) {
        long now = clock.getAsLong();
        Share share = shares.computeIfAbsent(caller, id -> new Share(id, narrowest));
        if (lastToAsk != null && lastToAsk != share && !lastToAsk.isIdleFor(COMPANY_LINGERS, now)) {
            companyUntil = now + COMPANY_LINGERS;
        }
        lastToAsk = share;
        if (share.isIdleFor(SLOW_ALONE, now)) {
            // What a caller ran before a pause says little of what it runs next.
            share.window = narrowest;
        }
        share.usedAt = now;

        boolean waits = !share.waiting.isEmpty() || !hasRoom(share, now);
        if (waits && share.waiting.size() >= MAX_WAITING) {
            return null;
        }
        Turn turn = new Turn(share, changed, !waits, now);
        (waits ? share.waiting : share.running).add(turn);
        return turn;
    }

    /** To be called about once a second. Forgets quiet callers, and takes back what slow ones hold. */
    public void sweep() {
        tell(reclaim());
    }

    private synchronized List<Turn> reclaim() {
        long now = clock.getAsLong();
        shares.values().removeIf(share -> share.isIdleFor(COMPANY_LINGERS, now));
        if (!inCompany(now)) {
            return List.of();
        }
        List<Turn> excess = shares.values().stream()
                .flatMap(share -> share.running.stream()
                        .filter(turn -> now - turn.begunAt > SLOW_ALONE)
                        .skip(narrowest))
                .toList();
        for (Turn turn : excess) {
            turn.running = false;
            turn.share.running.remove(turn);
            turn.share.waiting.add(turn);
            turn.share.window = narrowest;
        }
        return excess;
    }

    private static void tell(List<Turn> turns) {
        turns.forEach(turn -> turn.changed.run());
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
            next.running = true;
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
        return now - turn.begunAt > (inCompany(now) ? SLOW_IN_COMPANY : SLOW_ALONE);
    }

    private boolean inCompany(long now) {
        return companyUntil - now > 0;
    }

    /** One call's place in its caller's share. */
    public final class Turn {
        private final Share share;
        private final Runnable changed;
        private volatile boolean running;
        private long begunAt;

        private Turn(Share share, Runnable changed, boolean running, long now) {
            this.share = share;
            this.changed = changed;
            this.running = running;
            this.begunAt = now;
        }

        public boolean isRunning() {
            return running;
        }

        /** Only an answered call widens the window: a cancelled one says nothing of its speed. */
        public void end(boolean answered) {
            tell(release(this, answered));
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

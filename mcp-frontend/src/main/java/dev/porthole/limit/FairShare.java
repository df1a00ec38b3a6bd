package dev.porthole.limit;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.porthole.command.CallFailure;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many calls each caller may have in MongoDB at once.
 *
 * <p>A fixed share cannot do: a dozen heavy queries starve a small server, while as many that are quick, or that only
 * wait, harm nobody. A call that has begun is never stopped, so a share must grow no faster than MongoDB shows room.
 */
public final class FairShare {
    static final int MAX_WAITING = 512;

    /** Whatever a first share starts may be heavy, and runs to its end, so it is smaller where others would suffer. */
    private static final int FIRST_ALONE = 8;

    private static final int FIRST_IN_COMPANY = 4;

    /** What a caller ran before such a pause says little of what it runs next. */
    private static final long PAUSE = SECONDS.toNanos(1);

    private static final long COMPANY_LINGERS = SECONDS.toNanos(5);

    /** Knows the way to the collection that a call reads. */
    public interface Probe {
        /** Finds out how MongoDB is doing, and says so later, on any thread. */
        void start(Consumer<Load> verdict);

        /** Whether a call that takes so long is slow, for all the distance. */
        boolean isLong(long nanos);
    }

    private final int least;

    private final int most;

    private final LongSupplier clock;
    private final Map<String, Share> shares = new HashMap<>();
    private final Set<Share> queued = new LinkedHashSet<>();
    private int running;
    private @Nullable String lastCaller;
    private long companyUntil;
    private boolean probing;

    /** Asked again at once, a crowded server would now and then answer promptly by luck. */
    private boolean resting;

    FairShare(int least, int most, LongSupplier clock) {
        this.least = least;

        this.most = most;

        this.clock = clock;
        this.companyUntil = clock.getAsLong();
    }

    /** No caller is sure of more than half the pool, or ever gets more than three quarters. */
    public static FairShare amongMany(int least, int poolSize) {
        return new FairShare(
                Math.max(1, Math.min(least, poolSize / 2)), (int) Math.max(1, poolSize * 3L / 4), System::nanoTime);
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
     * @param begun runs, on any thread, when a turn that had to wait has begun; it must only hand over to a loop
     * @return null if too many of the caller's calls are waiting already
     */
    public synchronized @Nullable Turn ask(String caller, Probe probe, Runnable begun) {
        long now = clock.getAsLong();
        Share share = shares.computeIfAbsent(caller, id -> new Share());
        if (lastCaller != null && !lastCaller.equals(caller)) {
            companyUntil = now + COMPANY_LINGERS;
        }
        lastCaller = caller;
        if (share.size == 0 || share.isIdleFor(PAUSE, now)) {
            share.size = Math.min(most, Math.max(least, inCompany(now) ? FIRST_IN_COMPANY : FIRST_ALONE));
        }
        if (share.waiting.size() >= MAX_WAITING) {
            return null;
        }
        Turn turn = new Turn(share, probe, begun, !share.waiting.isEmpty() || !hasRoom(share, now));
        if (turn.waited) {
            share.waiting.add(turn);
            queued.add(share);
            probeFor(share);
        } else {
            begin(turn, now);
        }
        return turn;
    }

    /** To be called about once a second. */
    public synchronized void sweep() {
        long now = clock.getAsLong();
        shares.values().removeIf(share -> share.isIdleFor(PAUSE, now));
        resting = false;
        for (Share share : shares.values()) {
            if (inCompany(now) && share.size > least && isHeavy(share, now)) {
                probe(share.running.iterator().next());
            }
            probeFor(share);
        }
    }

    public synchronized int waiting() {
        return queued.stream().mapToInt(share -> share.waiting.size()).sum();
    }

    synchronized int callers() {
        return shares.size();
    }

    private void probeFor(Share share) {
        if (!share.waiting.isEmpty() && share.size < most && share.running.size() >= share.size) {
            probe(share.waiting.iterator().next());
        }
    }

    private void probe(Turn turn) {
        if (!probing && !resting) {
            probing = true;
            turn.probe.start(this::onProbed);
        }
    }

    private synchronized void onProbed(Load load) {
        long now = clock.getAsLong();
        probing = false;
        resting = load == Load.CROWDED || (load == Load.BUSY && inCompany(now));
        if (!resting) {
            for (Share share : queued) {
                // Room is shown for the calls that ran during the probe, and for no more than half as many again.
                int shown = Math.min(share.size, share.running.size());
                share.size = Math.max(share.size, Math.min(most, shown + (shown + 1) / 2));
            }
            beginWaiting(now);
            queued.forEach(this::probeFor);
        } else if (load == Load.CROWDED && inCompany(now)) {
            shares.values().stream().filter(share -> isHeavy(share, now)).forEach(share -> share.size = least);
        }
    }

    private synchronized void end(Turn turn, boolean answered) {
        long now = clock.getAsLong();
        Share share = turn.share;
        share.usedAt = now;
        if (share.running.remove(turn)) {
            running--;
            if (answered && !share.waiting.isEmpty() && !turn.isLong(now)) {
                share.size = Math.min(most, share.size + 1);
            }
            beginWaiting(now);
        } else if (share.waiting.remove(turn) && share.waiting.isEmpty()) {
            queued.remove(share);
        }
    }

    /** Where the pool is short, the caller who has least of it goes first. */
    private void beginWaiting(long now) {
        while (!queued.isEmpty()) {
            Share next = queued.stream()
                    .filter(share -> hasRoom(share, now))
                    .min(Comparator.comparingInt(share -> share.running.size()))
                    .orElse(null);
            if (next == null) {
                return;
            }
            Turn turn = next.waiting.iterator().next();
            next.waiting.remove(turn);
            if (next.waiting.isEmpty()) {
                queued.remove(next);
            }
            begin(turn, now);
            turn.begun.run();
        }
    }

    private void begin(Turn turn, long now) {
        turn.begunAt = now;
        turn.share.running.add(turn);
        running++;
    }

    /** The last quarter of the pool is kept from heavy callers together, as it is from any one caller. */
    private boolean hasRoom(Share share, long now) {
        return share.running.size() < share.size && (running < most || !isHeavy(share, now));
    }

    /** Whether it has as many long calls running as anyone is sure of. */
    private boolean isHeavy(Share share, long now) {
        int count = 0;
        for (Turn oldest : share.running) {
            if (!oldest.isLong(now)) {
                return false;
            } else if (++count == least) {
                return true;
            }
        }
        return false;
    }

    private boolean inCompany(long now) {
        return companyUntil - now > 0;
    }

    /** One call's place in its caller's share. */
    public final class Turn {
        private final Share share;
        private final Probe probe;
        private final Runnable begun;
        private final boolean waited;
        private long begunAt;

        private Turn(Share share, Probe probe, Runnable begun, boolean waited) {
            this.share = share;
            this.probe = probe;
            this.begun = begun;
            this.waited = waited;
        }

        private boolean isLong(long now) {
            return probe.isLong(now - begunAt);
        }

        /** False if it began at once. */
        public boolean hadToWait() {
            return waited;
        }

        /** Only an answered call says anything of its speed. */
        public void end(boolean answered) {
            FairShare.this.end(this, answered);
        }
    }

    private final class Share {
        final Set<Turn> running = new LinkedHashSet<>();
        final Set<Turn> waiting = new LinkedHashSet<>();
        int size;
        long usedAt = clock.getAsLong();

        boolean isIdleFor(long nanos, long now) {
            return running.isEmpty() && waiting.isEmpty() && now - usedAt > nanos;
        }
    }
}

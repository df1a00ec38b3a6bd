package dev.porthole.memory;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongSupplier;

/**
 * Counts what connections and calls hold, against one budget. A call reserves its memory before it is parsed, and keeps
 * it to its end. A connection cannot ask first, so when the budget is spent, the party that holds most loses some.
 */
public final class MemoryAccount {
    /** A call up to this weight is ordinary, and has room that large ones cannot take. */
    public static final int ORDINARY_CALL = 128 * 1024;

    /** Each connection counts at least its part of this many, which also bounds the file descriptors. */
    private static final int MAX_CONNECTIONS = 16_384;

    /** What strangers hold counts so many times, so that a flood of them costs known callers little. */
    private static final int STRANGERS_FACTOR = 4;

    /** A connection in doubt ages so many times as fast. It does not go at once, since a key may really be new. */
    private static final int DOUBT_FACTOR = 16;

    private static final long MAX_COUNTED_HEAP = 4L << 30;

    private final long budget;
    private final LongSupplier clock;
    private final Set<Holding> holdings = new HashSet<>();
    private final Map<String, Long> reservedBy = new HashMap<>();
    private final Map<EventLoop, Queue<Holding>> doomedByLoop = new ConcurrentHashMap<>();
    private long held;
    private long reserved;
    private long dropped;

    public MemoryAccount() {
        this(Math.min(Runtime.getRuntime().maxMemory(), MAX_COUNTED_HEAP) / 3, System::nanoTime);
    }

    MemoryAccount(long budget, LongSupplier clock) {
        this.budget = budget;
        this.clock = clock;
    }

    /** The most that large calls may weigh, alone or together. */
    public int roomForLargeCalls() {
        return (int) (budget / 4 * 3);
    }

    /** What a cache of peers' data may weigh. It is apart from the budget, since a cache evicts by itself. */
    public long roomForCache() {
        return budget / 8;
    }

    /** Counts a connection until it closes, at first as a stranger's. Call it on the connection's event loop. */
    public Holding open(Channel channel, int fixedBytes) {
        Queue<Holding> doomed =
                doomedByLoop.computeIfAbsent(channel.eventLoop(), loop -> new ConcurrentLinkedQueue<>());
        Holding holding = new Holding(this, channel, doomed, clock);
        synchronized (this) {
            holdings.add(holding);
        }
        channel.closeFuture().addListener(closed -> forget(holding));
        holding.set(Holding.Part.CONNECTION, Math.max(fixedBytes, budget / MAX_CONNECTIONS));
        return holding;
    }

    /**
     * A caller who holds little finds room for longest, so that another's flood cannot keep it out. Any other takes room
     * only from those whose connections hold more than its calls would.
     */
    public synchronized boolean tryReserve(String caller, int weight) {
        long own = reservedBy.getOrDefault(caller, 0L) + weight;
        boolean holdsLittle = own <= budget / 64;
        long room = holdsLittle ? budget / 8 * 7 : weight <= ORDINARY_CALL ? budget / 16 * 13 : roomForLargeCalls();
        long spared = holdsLittle ? 0 : own;
        long lacking = used() + weight - budget;
        if (reserved + weight > room || (lacking > 0 && lacking > heldBeyond(spared))) {
            return false;
        }
        reservedBy.put(caller, own);
        reserved += weight;
        balance(spared);
        return true;
    }

    /** Blocks, for a peer that can be made to wait. */
    public synchronized void reserve(String caller, int weight) throws InterruptedException {
        while (!tryReserve(caller, weight)) {
            wait();
        }
    }

    public synchronized void release(String caller, int weight) {
        reserved -= weight;
        reservedBy.computeIfPresent(caller, (same, own) -> own == weight ? null : own - weight);
        notifyAll();
    }

    public synchronized long used() {
        return held + reserved;
    }

    public long budget() {
        return budget;
    }

    /** How many connections were closed for want of room. */
    public synchronized long dropped() {
        return dropped;
    }

    synchronized void add(Holding holding, long bytes) {
        if (holding.counted) {
            holding.bytes += bytes;
            held += bytes;
            balance(0);
        }
    }

    private synchronized void forget(Holding holding) {
        if (holding.counted) {
            holding.counted = false;
            holdings.remove(holding);
            held -= holding.bytes;
        }
    }

    private long heldBeyond(long spared) {
        Map<String, Long> heldBy = new HashMap<>();
        holdings.forEach(holding -> heldBy.merge(holding.party, holding.bytes, Long::sum));
        return heldBy.entrySet().stream()
                .mapToLong(party -> Math.max(0, party.getValue() - spared / factorOf(party.getKey())))
                .sum();
    }

    private static int factorOf(String party) {
        return party.equals(Holding.STRANGERS) ? STRANGERS_FACTOR : 1;
    }

    /** Frees more than it must, since ranking the holdings is too dear to do for every read. */
    private void balance(long spared) {
        if (used() <= budget) {
            return;
        }
        for (Candidate next : firstToLose()) {
            if (used() <= budget - budget / 16 || next.rank() <= spared) {
                break;
            }
            forget(next.holding());
            dropped++;
            next.holding().doom();
        }
    }

    /** @param rank at first by size and age, and then what its party holds until this one is gone */
    private record Candidate(Holding holding, String party, double rank) {}

    /** Within a party, age spares a request that has only just arrived. Size counts twice, since floods are young too. */
    private List<Candidate> firstToLose() {
        long now = clock.getAsLong();
        List<Candidate> candidates = new ArrayList<>(holdings.size());
        for (Holding holding : holdings) {
            double age = (double) (now - holding.since) * (holding.doubted ? DOUBT_FACTOR : 1);
            candidates.add(
                    new Candidate(holding, holding.party, holding.runsCall ? -1 : age * holding.bytes * holding.bytes));
        }
        candidates.sort(Comparator.comparingDouble(Candidate::rank));
        Map<String, Long> heldBy = new HashMap<>();
        candidates.replaceAll(each -> new Candidate(
                each.holding(),
                each.party(),
                heldBy.merge(each.party(), each.holding().bytes * factorOf(each.party()), Long::sum)));
        candidates.sort(Comparator.comparingDouble(Candidate::rank).reversed());
        return candidates;
    }
}

package dev.porthole.transport;

import java.util.concurrent.Semaphore;

/**
 * Bounds the heap that messages in flight hold together. Parsed, checked and rewritten, a query can take a hundred
 * times the size of its text, so a dozen large ones at once would otherwise end the process.
 */
final class MessageMemory {
    // What each part of a message comes to. Text in a string counts alike, since it may be JSON too.
    private static final int CONTAINER_BYTES = 768;
    private static final int VALUE_BYTES = 128;
    private static final int CHARACTER_BYTES = 8;

    private final int budget = (int) Math.min(Runtime.getRuntime().maxMemory() / 4, 1 << 30);
    private final Semaphore free = new Semaphore(budget);

    static int weigh(byte[] message) {
        long weight = CONTAINER_BYTES;
        for (byte next : message) {
            weight += next == '{' || next == '[' ? CONTAINER_BYTES : next == ',' ? VALUE_BYTES : CHARACTER_BYTES;
        }
        return (int) Math.min(weight, Integer.MAX_VALUE);
    }

    boolean canEverHold(int weight) {
        return weight <= budget;
    }

    /** What to take for a weight, so that it can fit and no more than {@code most} messages do. */
    int shareOf(int weight, int most) {
        return Math.min(budget, Math.max(weight, budget / most));
    }

    boolean tryTake(int weight) {
        return free.tryAcquire(weight);
    }

    void awaitAndTake(int weight) {
        free.acquireUninterruptibly(weight);
    }

    void release(int weight) {
        free.release(weight);
    }
}

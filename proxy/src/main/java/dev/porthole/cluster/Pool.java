package dev.porthole.cluster;

import dev.porthole.wire.Connection;
import dev.porthole.wire.WireFailure;
import dev.porthole.wire.WireFailure.Step;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The connections to one server. A borrower gets one that lives on its own event loop; it is lent another loop's only
 * while the pool grows, or once it is full. Borrowers are always called back by a task, never under the lock.
 */
final class Pool {
    interface Borrower {
        EventLoop loop();

        void onLease(Lease lease);

        void onNoLease(WireFailure failure);
    }

    /** Hears how each attempt to connect ended. */
    interface Observer {
        void onConnected(Connection connection);

        void onConnectFailure(WireFailure failure);
    }

    private final Dialer dialer;
    private final ClusterUri uri;
    private final EventLoop home;
    private final Observer observer;
    private final Set<Lease> all = new HashSet<>();

    /** The most recently used comes last, and is lent first. */
    private final List<Lease> idle = new ArrayList<>();

    private final Deque<Borrower> waiting = new ArrayDeque<>();
    private int connecting;
    private int generation;
    private boolean closed;

    /** @param home where connections are opened for a borrower whose loop has no sockets */
    Pool(Dialer dialer, ClusterUri uri, EventLoop home, Observer observer) {
        this.home = home;
        this.dialer = dialer;
        this.uri = uri;
        this.observer = observer;
    }

    /** An idle connection, or null after queueing the borrower. An urgent one goes to the front. */
    synchronized @Nullable Lease acquire(Borrower borrower, boolean urgent) {
        if (closed) {
            refuse(borrower, new WireFailure(Step.NETWORK, "the server has left the deployment"));
            return null;
        }
        EventLoop loop = loopFor(borrower);
        for (int i = idle.size() - 1; i >= 0; i--) {
            if (idle.get(i).connection.loop().equals(loop)) {
                return idle.remove(i);
            }
        }
        if (!idle.isEmpty()) {
            connect(loop);
            return idle.remove(idle.size() - 1);
        }
        if (urgent) {
            waiting.addFirst(borrower);
        } else {
            waiting.addLast(borrower);
        }
        growForWaiting();
        return null;
    }

    /** An idle connection, or null. Nothing is opened or queued for it. */
    synchronized @Nullable Lease acquireIdle() {
        return idle.isEmpty() ? null : idle.remove(idle.size() - 1);
    }

    synchronized void forget(Borrower borrower) {
        waiting.remove(borrower);
    }

    /** Takes back a connection that has no command under way. */
    synchronized void release(Lease lease) {
        if (closed || lease.generation != generation || !lease.connection.isOpen()) {
            lease.connection.close();
            return;
        }
        Borrower next = waiting.poll();
        if (next == null) {
            lease.idleSinceNanos = uri.maxIdleMs() == 0 ? 0 : System.nanoTime();
            idle.add(lease);
        } else {
            next.loop().execute(() -> next.onLease(lease));
        }
    }

    /** Closes connections that have idled too long, and opens one ahead of the first call. */
    synchronized void maintain(EventLoop loop) {
        long oldest = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(uri.maxIdleMs());
        while (uri.maxIdleMs() > 0 && !idle.isEmpty() && idle.get(0).idleSinceNanos - oldest < 0) {
            discard(idle.get(0));
        }
        if (all.size() + connecting < Math.max(1, uri.minPoolSize())) {
            connect(loop);
        }
    }

    /** Stops trusting every connection so far. Busy ones are closed on return, or at once if {@code interrupt}. */
    synchronized void clear(WireFailure reason, boolean interrupt) {
        generation++;
        List<Lease> doomed = List.copyOf(interrupt ? all : idle);
        refuseWaiting(reason);
        doomed.forEach(this::discard);
    }

    /**
     * Replaces the connections of a generation without failing anyone: busy ones finish their work, and those who wait
     * get new ones. False if that generation has been replaced already.
     */
    synchronized boolean renew(int outdated) {
        if (outdated != generation) {
            return false;
        }
        generation++;
        List.copyOf(idle).forEach(this::discard);
        connect(home);
        return true;
    }

    synchronized void close(boolean interrupt) {
        closed = true;
        clear(new WireFailure(Step.NETWORK, "the server has left the deployment"), interrupt);
    }

    synchronized boolean isClosed() {
        return closed;
    }

    synchronized int generation() {
        return generation;
    }

    synchronized int load() {
        return all.size() - idle.size() + waiting.size();
    }

    synchronized PoolStats stats() {
        return new PoolStats(all.size(), all.size() - idle.size(), waiting.size(), 0);
    }

    private void growForWaiting() {
        Borrower last = waiting.peekLast();
        if (last != null && connecting < waiting.size()) {
            connect(loopFor(last));
        }
    }

    private EventLoop loopFor(Borrower borrower) {
        return borrower.loop() instanceof IoEventLoop sockets ? sockets : home;
    }

    private void connect(EventLoop loop) {
        if (closed
                || connecting >= uri.maxConnecting()
                || all.size() + connecting >= uri.maxPoolSize()
                || loop.isShuttingDown()) {
            return;
        }
        connecting++;
        int began = generation;
        List<Borrower> present = List.copyOf(waiting);
        loop.execute(() -> dialer.openForCalls(loop).whenComplete((connection, failure) -> {
            if (failure == null) {
                observer.onConnected(connection);
                adopt(new Lease(connection, began));
            } else {
                WireFailure cause = WireFailure.of(Step.HELLO, failure);
                observer.onConnectFailure(cause);
                giveUp(cause, present);
            }
        }));
    }

    private synchronized void adopt(Lease lease) {
        connecting--;
        all.add(lease);
        lease.connection.whenClosed(() -> onClosed(lease));
        release(lease);
        growForWaiting();
        if (all.size() + connecting < uri.minPoolSize()) {
            connect(lease.connection.loop());
        }
    }

    /** Those who wait are better off choosing again, unless a working connection will come back to them. */
    private synchronized void giveUp(WireFailure cause, List<Borrower> present) {
        connecting--;
        if (!all.isEmpty()) {
            return;
        }
        if (cause.step() != Step.LOGIN) {
            refuseWaiting(cause);
            return;
        }
        // A refused login ends a call, and the account may have been mended before the later ones came.
        for (Borrower borrower : present) {
            if (waiting.remove(borrower)) {
                refuse(borrower, cause);
            }
        }
        growForWaiting();
    }

    private synchronized void onClosed(Lease lease) {
        all.remove(lease);
        idle.remove(lease);
        growForWaiting();
    }

    private void discard(Lease lease) {
        all.remove(lease);
        idle.remove(lease);
        lease.connection.close();
    }

    private void refuseWaiting(WireFailure reason) {
        waiting.forEach(borrower -> refuse(borrower, reason));
        waiting.clear();
    }

    private static void refuse(Borrower borrower, WireFailure reason) {
        if (!borrower.loop().isShuttingDown()) {
            borrower.loop().execute(() -> borrower.onNoLease(reason));
        }
    }
}

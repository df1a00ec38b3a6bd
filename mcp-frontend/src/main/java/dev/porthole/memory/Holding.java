package dev.porthole.memory;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.util.Queue;
import java.util.function.LongSupplier;

/** One connection's entry in the account. Its public methods are for the connection's event loop, unless they say otherwise. */
public final class Holding {
    /** The party of all connections whose caller is not known. */
    public static final String STRANGERS = "";

    public enum Part {
        CONNECTION,
        /** Bytes that wait to be decoded, and the decoded head. */
        INPUT,
        /** The body so far, and the caller's claims. */
        REQUEST,
        /** A response that the peer has not taken. */
        REPLY
    }

    private static final int PARTS = Part.values().length;

    private final MemoryAccount account;
    private final Channel channel;
    private final Queue<Holding> doomedOnLoop;
    private final LongSupplier clock;
    private final long[] parts = new long[PARTS];

    volatile String party = STRANGERS;
    volatile long since;
    volatile boolean runsCall;
    volatile boolean doubted;

    // Guarded by the account.
    long bytes;
    boolean counted = true;

    Holding(MemoryAccount account, Channel channel, Queue<Holding> doomedOnLoop, LongSupplier clock) {
        this.account = account;
        this.channel = channel;
        this.doomedOnLoop = doomedOnLoop;
        this.clock = clock;
        this.since = clock.getAsLong();
    }

    /** A request has arrived from that party, so the connection's age starts anew. */
    public void serve(String caller) {
        party = caller;
        doubted = false;
        since = clock.getAsLong();
    }

    /** Its token looks bad, so it should go before one whose token has yet to be checked. For any thread. */
    public void doubt() {
        doubted = true;
    }

    /** A connection with a call under way is its party's last to go. */
    public void setRunsCall(boolean runs) {
        runsCall = runs;
    }

    /** May close other connections of this loop at once, and this one later. */
    @SuppressWarnings("EnumOrdinal") // An EnumMap would box on every request.
    public void set(Part part, long size) {
        long more = size - parts[part.ordinal()];
        parts[part.ordinal()] = size;
        if (more != 0) {
            account.add(this, more);
        }
        if (more > 0 && !doomedOnLoop.isEmpty()) {
            // Tasks run only once every ready socket is read, and by then there could be nothing left.
            for (Holding other : doomedOnLoop) {
                if (other != this) {
                    other.drop();
                }
            }
        }
    }

    void doom() {
        doomedOnLoop.add(this);
        if (!channel.eventLoop().isShuttingDown()) {
            channel.eventLoop().execute(this::drop);
        }
    }

    /** Handlers give up their buffers when removed, where a close would leave that to a task, or wait for TLS. */
    private void drop() {
        if (doomedOnLoop.remove(this) && channel.isOpen()) {
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
            while (channel.pipeline().last() != null) {
                channel.pipeline().removeLast();
            }
            channel.close();
        }
    }
}

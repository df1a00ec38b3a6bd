package dev.porthole.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Takes lines on an event loop, and writes those of one round together, on a thread that may block. */
final class LineOutput {
    /** Called on the writing thread. */
    interface Listener {
        /** Some lines are out of the way, whose costs add up to {@code cost}. */
        void onWritten(int cost);

        void onClosed();
    }

    private static final int PIPE_BYTES = 64 * 1024;

    private final OutputStream output;
    private final EventLoop loop;
    private final Listener listener;
    private final ExecutorService writer = Executors.newSingleThreadExecutor(task -> new Thread(task, "stdout"));
    private final AtomicInteger unwritten = new AtomicInteger();
    private final List<ByteBuf> round = new ArrayList<>();
    private int roundCost;

    LineOutput(OutputStream output, EventLoop loop, Listener listener) {
        this.output = new BufferedOutputStream(output, PIPE_BYTES);
        this.loop = loop;
        this.listener = listener;
    }

    int unwritten() {
        return unwritten.get();
    }

    void add(ByteBuf line, int cost) {
        if (round.isEmpty()) {
            loop.execute(this::endRound);
        }
        unwritten.incrementAndGet();
        round.add(line);
        roundCost += cost;
    }

    private void endRound() {
        List<ByteBuf> lines = List.copyOf(round);
        int cost = roundCost;
        round.clear();
        roundCost = 0;
        writer.execute(() -> write(lines, cost));
    }

    private void write(List<ByteBuf> lines, int cost) {
        try {
            for (ByteBuf line : lines) {
                line.readBytes(output, line.readableBytes());
            }
            output.flush();
        } catch (IOException clientIsGone) {
            listener.onClosed();
        }
        lines.forEach(ByteBuf::release);
        unwritten.addAndGet(-lines.size());
        listener.onWritten(cost);
    }
}

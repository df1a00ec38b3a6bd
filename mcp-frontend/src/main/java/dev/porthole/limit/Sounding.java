package dev.porthole.limit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Asks MongoDB a trivial question a few times. One late answer means that it is crowded. */
public record Sounding(Distance distance, EventExecutor loop, Supplier<Future<?>> question) implements FairShare.Probe {
    /** Long enough to meet the busy threads of a server that has more of them than cores. */
    private static final long SPAN = MILLISECONDS.toNanos(30);

    private static final long GAP_MILLIS = 3;

    @Override
    public void start(Consumer<Boolean> crowded) {
        // The first question may have to open a connection, so its time says nothing.
        loop.execute(() -> question.get().addListener(warm -> ask(System.nanoTime() + SPAN, crowded)));
    }

    private void ask(long until, Consumer<Boolean> crowded) {
        long sent = System.nanoTime();
        question.get().addListener(answer -> {
            long now = System.nanoTime();
            if (answer.isSuccess()) {
                distance.note(now - sent, now);
            }
            boolean late = !answer.isSuccess() || distance.isLate(now - sent);
            if (late || now - until >= 0) {
                crowded.accept(late);
            } else {
                loop.schedule(() -> ask(until, crowded), GAP_MILLIS, MILLISECONDS);
            }
        });
    }
}

package dev.porthole.limit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Asks a trivial question about one collection a few times. Each has its own distance, since shards may differ. */
public final class Sounding implements FairShare.Probe {
    /** Long enough to meet the busy threads of a server that has more of them than cores. */
    private static final long SPAN = MILLISECONDS.toNanos(30);

    private static final long GAP_MILLIS = 3;

    /** One late answer may be chance, so it takes this many to judge. */
    private static final int ANSWERS_IN_DOUBT = 5;

    private final Distance distance = new Distance();
    private final EventExecutor loop;
    private final Supplier<Future<?>> question;

    public Sounding(EventExecutor loop, Supplier<Future<?>> question) {
        this.loop = loop;
        this.question = question;
    }

    @Override
    public boolean isLong(long nanos) {
        return distance.isLong(nanos);
    }

    @Override
    public void start(Consumer<Load> verdict) {
        // The first question may have to open a connection, so its time says nothing.
        loop.execute(() -> question.get().addListener(warm -> ask(System.nanoTime() + SPAN, 1, 0, verdict)));
    }

    private void ask(long until, int asked, int lateBefore, Consumer<Load> verdict) {
        long sent = System.nanoTime();
        question.get().addListener(answer -> {
            long now = System.nanoTime();
            if (!answer.isSuccess()) {
                verdict.accept(Load.CROWDED);
                return;
            }
            distance.note(now - sent, now);
            int late = lateBefore + (distance.isLate(now - sent) ? 1 : 0);
            if (now - until < 0 || (late > 0 && asked < ANSWERS_IN_DOUBT)) {
                loop.schedule(() -> ask(until, asked + 1, late, verdict), GAP_MILLIS, MILLISECONDS);
            } else {
                verdict.accept(2 * late > asked ? Load.CROWDED : late > 1 ? Load.BUSY : Load.PROMPT);
            }
        });
    }
}

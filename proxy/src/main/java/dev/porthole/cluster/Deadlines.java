package dev.porthole.cluster;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The deadlines of one event loop's calls, under one timer. A call that ends in time never touches the timer. */
final class Deadlines {
    private final EventLoop loop;
    private final Set<CommandRun> calls = new HashSet<>();
    private @Nullable Future<?> timer;
    private long timerNanos;

    Deadlines(EventLoop loop) {
        this.loop = loop;
    }

    void add(CommandRun call) {
        calls.add(call);
        wakeBy(call.deadlineNanos());
    }

    void remove(CommandRun call) {
        calls.remove(call);
    }

    private void wakeBy(long nanos) {
        if (timer != null) {
            if (timerNanos - nanos <= 0) {
                return;
            }
            timer.cancel(false);
        }
        timerNanos = nanos;
        timer = loop.schedule(this::expire, nanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    private void expire() {
        timer = null;
        long now = System.nanoTime();
        for (CommandRun call : List.copyOf(calls)) {
            if (call.deadlineNanos() - now <= 0) {
                call.expire();
            } else {
                wakeBy(call.deadlineNanos());
            }
        }
    }
}

package dev.porthole.proxy;

import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.function.Consumer;

final class Futures {
    private Futures() {}

    /** Goes on with the value, at once if it is there. A failure of either step fails {@code outcome}. */
    static <T> void then(Future<T> step, Promise<?> outcome, Consumer<T> next) {
        if (!step.isDone()) {
            step.addListener(done -> then(step, outcome, next));
        } else if (!step.isSuccess()) {
            outcome.tryFailure(step.cause());
        } else {
            attempt(outcome, () -> next.accept(step.getNow()));
        }
    }

    static void attempt(Promise<?> outcome, Runnable step) {
        try {
            if (!outcome.isDone()) {
                step.run();
            }
        } catch (RuntimeException e) {
            outcome.tryFailure(e);
        }
    }

    static <T> Future<T> cancelledWith(Future<?> outcome, Future<T> step) {
        if (!step.isDone()) {
            outcome.addListener(done -> {
                if (done.isCancelled()) {
                    step.cancel(false);
                }
            });
        }
        return step;
    }
}

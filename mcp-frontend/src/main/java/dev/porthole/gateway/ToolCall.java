package dev.porthole.gateway;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.porthole.audit.Verdict;
import dev.porthole.command.CallFailure;
import dev.porthole.command.Namespace;
import dev.porthole.command.Page;
import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import dev.porthole.gateway.Recorder.Outcome;
import dev.porthole.limit.FairShare;
import dev.porthole.query.CheckedQuery;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One call, on one event loop. However it ends, it ends once, in {@link #finish}, and its record goes first. */
final class ToolCall {
    private static final Logger LOG = LoggerFactory.getLogger(ToolCall.class);

    private final Calls calls;
    private final Access access;
    private final String tool;
    private final Map<String, ?> arguments;
    private final EventLoop loop;
    private final Promise<Page> reply;
    private final long arrivedAt = System.nanoTime();

    private @Nullable CheckedQuery query;

    private FairShare.@Nullable Turn turn;

    /** The wait for a turn, and then the query. */
    private @Nullable Future<?> work;

    private boolean finished;

    /** Whether most of its time went on waiting for its turn, so that a timeout is not the query's fault. */
    private boolean beganLate;

    ToolCall(Calls calls, Access access, String tool, Map<String, ?> arguments, EventLoop loop) {
        this.calls = calls;
        this.access = access;
        this.tool = tool;
        this.arguments = arguments;
        this.loop = loop;
        this.reply = loop.newPromise();
        reply.addListener(done -> {
            if (done.isCancelled()) {
                finish(Verdict.CANCELLED, null, null);
            }
        });
    }

    Future<Page> query(Tool kind) {
        try {
            if (within(calls.limits.takeCall(access))) {
                query = calls.proxy.check(
                        kind, arguments, access.role(), access.caller().claims());
                if (within(calls.limits.checkRowsLeft(access))) {
                    takeTurn(query);
                }
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail(e);
        }
        return reply;
    }

    Future<Page> read(Supplier<Page> answer) {
        try {
            if (within(calls.limits.takeCall(access))) {
                // An answer from the policy holds no rows of the database.
                finish(Verdict.OK, new Page(answer.get().json(), 0), null);
            }
        } catch (RuntimeException e) {
            fail(e);
        }
        return reply;
    }

    private void takeTurn(CheckedQuery checked) {
        long deadline = calls.proxy.deadline();
        turn = calls.limits.takeTurn(access, checked, () -> loop.execute(() -> run(checked, deadline)));
        if (turn == null) {
            within(FairShare.exhausted());
        } else if (turn.hadToWait()) {
            // With no bound on the wait, a long queue would start each call just in time for it to time out.
            long patience = (deadline - System.nanoTime()) / 10 * 9;
            work = loop.schedule(() -> within(FairShare.exhausted()), patience, NANOSECONDS);
        } else {
            run(checked, deadline);
        }
    }

    private void run(CheckedQuery checked, long deadline) {
        if (finished) {
            return;
        }
        stopWork();
        long now = System.nanoTime();
        beganLate = now - arrivedAt > deadline - now;
        try {
            Future<Page> attempt = calls.proxy.run(checked, loop, deadline);
            work = attempt;
            attempt.addListener(done -> ran(attempt));
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    private void ran(Future<Page> attempt) {
        if (finished) {
            return;
        }
        if (beganLate && attempt.cause() instanceof CallFailure failure && failure.kind() == CallFailure.Kind.TIMEOUT) {
            within(FairShare.exhausted());
            return;
        }
        if (!attempt.isSuccess()) {
            fail(attempt.cause());
            return;
        }
        Page page = attempt.getNow();
        if (within(calls.limits.takeRows(access, page.rows()))) {
            finish(Verdict.OK, page, null);
        }
    }

    private boolean within(@Nullable CallFailure overLimit) {
        if (overLimit != null) {
            finish(Verdict.LIMITED, null, overLimit);
        }
        return overLimit == null;
    }

    private void fail(Throwable failure) {
        finish(Verdict.of(failure), null, fitForCaller(failure));
    }

    private void finish(Verdict verdict, @Nullable Page page, @Nullable Throwable failure) {
        if (finished) {
            return;
        }
        finished = true;
        stopWork();
        if (turn != null) {
            turn.end(verdict == Verdict.OK);
        }
        Map<Namespace, Set<String>> touched = query == null ? Map.of() : query.touched();
        OptionalInt code = failure instanceof CallFailure known ? known.code() : OptionalInt.empty();
        Outcome outcome = new Outcome(verdict, code, touched, page, System.nanoTime() - arrivedAt);
        record(outcome).thenAccept(written -> {
            if (loop.inEventLoop()) {
                answer(outcome, failure, written);
            } else {
                loop.execute(() -> answer(outcome, failure, written));
            }
        });
    }

    private CompletableFuture<Boolean> record(Outcome outcome) {
        try {
            return calls.recorder.write(access, tool, arguments, outcome, loop);
        } catch (RuntimeException e) {
            LOG.error("Cannot make the audit record of a call to {}", tool, e);
            return CompletableFuture.completedFuture(false);
        }
    }

    /** An error can tell of the data too, so without a record it is withheld like a page. */
    private void answer(Outcome outcome, @Nullable Throwable failure, boolean written) {
        calls.recorder.count(tool, outcome, written);
        if (!written) {
            reply.tryFailure(new CallFailure(
                    CallFailure.Kind.UNAVAILABLE,
                    "The audit trail cannot be written, so no call can be answered. Tell the server's operator."));
        } else if (failure != null) {
            reply.tryFailure(failure);
        } else if (outcome.page() != null) {
            reply.trySuccess(outcome.page());
        }
    }

    private void stopWork() {
        if (work != null && !work.isDone()) {
            work.cancel(false);
        }
    }

    private Throwable fitForCaller(Throwable failure) {
        if (failure instanceof Refusal || failure instanceof CallFailure) {
            return failure;
        }
        LOG.error("A call to {} failed unexpectedly", tool, failure);
        return new CallFailure(CallFailure.Kind.INTERNAL, "Porthole failed unexpectedly. Its log has the details.");
    }
}

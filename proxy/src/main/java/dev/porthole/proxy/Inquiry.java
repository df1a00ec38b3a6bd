package dev.porthole.proxy;

import dev.porthole.cluster.Cluster;
import dev.porthole.command.Blame;
import dev.porthole.command.Deployment;
import dev.porthole.command.ServerError;
import dev.porthole.plan.GuardedCommand;
import dev.porthole.view.ErrorWords;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The questions that one call asks MongoDB before its query, and whether any of them failed. */
final class Inquiry {
    private static final Logger LOG = LoggerFactory.getLogger(Inquiry.class);

    static final int NAMESPACE_NOT_FOUND = 26;

    /**
     * The errors that are answers, and so will be the same next time: the account may not ask (13, and Atlas's 8000),
     * the server lacks the command (59, 115, 303), or the collection is missing or a view (26, 166).
     */
    private static final Set<Integer> ANSWERS = Set.of(13, 8000, 59, 115, 303, NAMESPACE_NOT_FOUND, 166);

    final EventLoop loop;
    private final Cluster cluster;
    private final long deadlineNanos;
    private final Function<ServerError, RuntimeException> ending;
    private int failures;
    private @Nullable ServerError lastFailure;

    Inquiry(Cluster cluster, EventLoop loop, long deadlineNanos) {
        this(cluster, loop, deadlineNanos, error -> error);
    }

    /** @param ending makes the call's failure of an error after which nothing more is to be asked */
    Inquiry(Cluster cluster, EventLoop loop, long deadlineNanos, Function<ServerError, RuntimeException> ending) {
        this.ending = ending;
        this.cluster = cluster;
        this.loop = loop;
        this.deadlineNanos = deadlineNanos;
    }

    Future<Deployment> deployment() {
        return cluster.deployment(loop, deadlineNanos);
    }

    /** How many questions have failed. What was learnt in their place is safe, but holds for this call alone. */
    int failures() {
        return failures;
    }

    @Nullable
    ServerError lastFailure() {
        return lastFailure;
    }

    /** Gives {@code next} the rows, or none and MongoDB's error. A question that is lost, killed or throttled fails {@code outcome}. */
    void ask(GuardedCommand command, Promise<?> outcome, BiConsumer<List<BsonDocument>, @Nullable ServerError> next) {
        ask(command, outcome, next, true);
    }

    private void ask(
            GuardedCommand command,
            Promise<?> outcome,
            BiConsumer<List<BsonDocument>, @Nullable ServerError> next,
            boolean mayRepeat) {
        Future<List<BsonDocument>> rows =
                Futures.cancelledWith(outcome, Documents.of(cluster, command, loop, deadlineNanos));
        rows.addListener(done -> {
            if (!(done.cause() instanceof ServerError error)) {
                Futures.then(rows, outcome, found -> next.accept(found, null));
            } else if (ANSWERS.contains(error.code()) || ErrorWords.isAboutHint(error)) {
                Futures.attempt(outcome, () -> next.accept(List.of(), error));
            } else if (error.blame() == Blame.KILLED || error.blame() == Blame.THROTTLED) {
                outcome.tryFailure(ending.apply(error));
            } else if (mayRepeat) {
                Futures.attempt(outcome, () -> ask(command, outcome, next, false));
            } else {
                failures++;
                lastFailure = error;
                LOG.debug("{} on {} failed: {}", command.body().getFirstKey(), command.database(), error.getMessage());
                Futures.attempt(outcome, () -> next.accept(List.of(), error));
            }
        });
    }
}

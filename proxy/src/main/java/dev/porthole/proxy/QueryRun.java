package dev.porthole.proxy;

import dev.porthole.catalog.CollectionFacts;
import dev.porthole.catalog.ExplainedPlans;
import dev.porthole.cluster.Cluster;
import dev.porthole.command.CallFailure;
import dev.porthole.command.Page;
import dev.porthole.command.Refusal;
import dev.porthole.command.Rows;
import dev.porthole.command.ServerError;
import dev.porthole.ejson.PageWriter;
import dev.porthole.gate.Bounds;
import dev.porthole.plan.GuardedCommand;
import dev.porthole.plan.Planner;
import dev.porthole.plan.ServerFacts;
import dev.porthole.query.CheckedQuery;
import dev.porthole.query.growth.LengthGuard;
import dev.porthole.view.ErrorWords;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One checked query on its way to a page. All of it runs on one event loop. */
final class QueryRun {
    private static final int OPTION_NOT_SUPPORTED_ON_VIEW = 167;

    private final Cluster cluster;
    private final Catalog catalog;
    private final FailureLog log;
    private final int maxBytes;
    private final CheckedQuery query;
    private final EventLoop loop;
    private final long deadlineNanos;
    private final Promise<Page> page;
    private final Inquiry inquiry;

    /** False once the gate has refused an optimised plan. */
    private boolean optimises;

    private boolean learntAgain;

    QueryRun(
            Cluster cluster,
            Catalog catalog,
            FailureLog log,
            ProxySettings settings,
            CheckedQuery query,
            EventLoop loop,
            long deadlineNanos) {
        this.cluster = cluster;
        this.catalog = catalog;
        this.log = log;
        this.maxBytes = settings.pages().maxBytes();
        this.query = query;
        this.loop = loop;
        this.deadlineNanos = deadlineNanos;
        this.page = loop.newPromise();
        this.inquiry = new Inquiry(cluster, loop, deadlineNanos, error -> failureOf(error, true));
    }

    Future<Page> start(boolean optimised) {
        optimises = optimised;
        learn();
        return page;
    }

    private void learn() {
        Futures.then(Futures.cancelledWith(page, catalog.factsFor(query, inquiry)), page, this::send);
    }

    private void send(ServerFacts facts) {
        GuardedCommand command = plan(facts);
        switch (command.purpose()) {
            case ANSWER -> answer(command, facts);
            case PICK ->
                inquiry.ask(command, page, (plans, _) -> send(facts.picked(ExplainedPlans.winningScan(plans))));
            case VALUES -> {
                ScoutedValues values = new ScoutedValues();
                run(
                        command,
                        values,
                        facts,
                        () -> send(facts.scouted(values.found())),
                        _ -> send(facts.scouted(List.of())));
            }
            case SCOUT -> scout(command, null, facts);
            case SCOUT_OR_ANSWER -> scout(command, newPage(), facts);
        }
    }

    private GuardedCommand plan(ServerFacts facts) {
        try {
            return optimises ? Planner.optimised(query, facts) : Planner.reference(query, facts);
        } catch (Refusal refusal) {
            ServerError unanswered = inquiry.lastFailure();
            throw unanswered == null ? refusal : undescribed(unanswered);
        }
    }

    private PageWriter newPage() {
        return switch (query.tool()) {
            case COUNT -> PageWriter.count();
            case DISTINCT -> PageWriter.values(query.skip(), query.limit(), maxBytes, query.isRepeatable());
            case FIND, AGGREGATE -> PageWriter.documents(query.skip(), query.limit(), maxBytes, query.isRepeatable());
        };
    }

    private void answer(GuardedCommand command, ServerFacts facts) {
        PageWriter writer = newPage();
        run(command, writer, facts, () -> finish(writer), error -> recover(error, command, facts));
    }

    /** A scout's own error is never shown, since a hidden order may have chosen the row that it is about. */
    private void scout(GuardedCommand command, @Nullable PageWriter writer, ServerFacts facts) {
        ScoutedRows rows = new ScoutedRows((Bounds.Reads) command.bounds(), writer);
        Runnable next = () -> {
            if (writer != null && rows.areTheAnswer()) {
                finish(writer);
            } else {
                send(facts.scouted(rows.keys()));
            }
        };
        run(command, rows, facts, next, _ -> send(facts.scouted(List.of())));
    }

    /** @param onError takes an error that the query itself may have caused */
    private void run(
            GuardedCommand command, Rows rows, ServerFacts facts, Runnable onDone, Consumer<ServerError> onError) {
        Future<Void> sent = Futures.cancelledWith(page, cluster.run(command, rows, loop, deadlineNanos));
        sent.addListener(done -> Futures.attempt(page, () -> {
            switch (done.cause()) {
                case null -> onDone.run();
                case CallFailure failure
                when failure.kind() == CallFailure.Kind.GATE && optimises -> {
                    optimises = false;
                    send(facts);
                }
                case ServerError error
                when error.code() == OPTION_NOT_SUPPORTED_ON_VIEW && !learntAgain -> {
                    // The view was made anew, with another collation than the command names.
                    learntAgain = true;
                    query.namespaces().forEach(catalog::forget);
                    learn();
                }
                case ServerError error
                when command.body().containsKey("hint") && ErrorWords.isAboutHint(error) -> {
                    query.namespaces().forEach(catalog::forget);
                    send(facts.withoutHints());
                }
                case ServerError error when error.blame().mayBeTheQuery() -> onError.accept(error);
                case ServerError error -> page.tryFailure(failureOf(error, true));
                default -> page.tryFailure(done.cause());
            }
        }));
    }

    private void finish(PageWriter writer) {
        Page written = writer.finish();
        Refusal advice = query.adviceIfEmpty();
        ServerError unanswered = inquiry.lastFailure();
        // The other pages may be planned with more knowledge, and so in another order.
        if (unanswered != null && query.isRepeatable() && (query.skip() > 0 || writer.hasMore())) {
            throw undescribed(unanswered);
        } else if (advice != null && query.skip() == 0 && writer.isEmpty()) {
            throw advice;
        }
        page.trySuccess(written);
    }

    private CallFailure undescribed(ServerError cause) {
        log.undescribed(query, cause);
        return new CallFailure(
                        CallFailure.Kind.UNAVAILABLE,
                        "MongoDB failed to describe the collection, without which Porthole cannot answer this call. The query is not at fault. Try again shortly.")
                .withCode(cause.code());
    }

    /** Which row fails first can depend on a hidden order, so the query is run once more in a fixed one. */
    private void recover(ServerError error, GuardedCommand failed, ServerFacts tried) {
        ServerFacts fixed = tried.fixingErrors();
        if (tried.fixErrors() || plan(fixed).body().equals(failed.body())) {
            boolean mayQuoteHidden = query.scopeMayThrow()
                    || tried.collections().values().stream().anyMatch(CollectionFacts::stagesMayThrow);
            page.tryFailure(failureOf(error, mayQuoteHidden));
        } else {
            send(fixed);
        }
    }

    private CallFailure failureOf(ServerError error, boolean mayQuoteHidden) {
        log.failed(query, error);
        String tooLong = LengthGuard.explain(error, query);
        return tooLong == null
                ? ErrorWords.of(error, mayQuoteHidden)
                : new CallFailure(CallFailure.Kind.REJECTED, tooLong).withCode(error.code());
    }
}

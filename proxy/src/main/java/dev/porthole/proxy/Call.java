package dev.porthole.proxy;

import dev.porthole.cluster.Cluster;
import dev.porthole.command.CallFailure;
import dev.porthole.command.Page;
import dev.porthole.command.Refusal;
import dev.porthole.command.ServerError;
import dev.porthole.ejson.PageWriter;
import dev.porthole.guard.CheckedQuery;
import dev.porthole.guard.Circumstances;
import dev.porthole.guard.ErrorWords;
import dev.porthole.guard.GuardedCommand;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;

/** One checked query on its way to a page. All of it runs on one event loop. */
final class Call {
    private final Cluster cluster;
    private final Catalog catalog;
    private final FailureLog log;
    private final int maxBytes;
    private final CheckedQuery query;
    private final EventLoop loop;
    private final long deadlineNanos;
    private final Promise<Page> page;
    private final Inquiry inquiry;

    Call(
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
        this.inquiry = new Inquiry(cluster, loop, deadlineNanos, this::failureOf);
    }

    Future<Page> start() {
        Futures.then(Futures.cancelledWith(page, catalog.circumstances(query, inquiry)), page, this::send);
        return page;
    }

    private void send(Circumstances circumstances) {
        try {
            catalog.plan(query, circumstances, inquiry, page, this::send);
        } catch (Refusal refusal) {
            ServerError unanswered = inquiry.lastFailure();
            throw unanswered == null ? refusal : undescribed(unanswered);
        }
    }

    private void send(GuardedCommand command, Circumstances circumstances) {
        PageWriter writer = switch (query.tool()) {
            case COUNT -> PageWriter.count();
            case DISTINCT -> PageWriter.values(query.skip(), query.limit(), maxBytes, query.isRepeatable());
            case FIND, AGGREGATE -> PageWriter.documents(query.skip(), query.limit(), maxBytes, query.isRepeatable());
        };
        Future<Void> sent = Futures.cancelledWith(page, cluster.run(command, writer, loop, deadlineNanos));
        sent.addListener(done -> {
            if (done.cause() instanceof ServerError error) {
                Futures.attempt(page, () -> recover(error, command, circumstances));
            } else {
                Futures.then(sent, page, nothing -> finish(writer));
            }
        });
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

    private void recover(ServerError error, GuardedCommand failed, Circumstances tried) {
        if (failed.body().containsKey("hint") && ErrorWords.isAboutHint(error)) {
            query.namespaces().forEach(catalog::forget);
            send(tried.withoutHints());
            return;
        }
        // Which row fails first can depend on a hidden order. No other kind of error does.
        if (error.blame().mayBeTheQuery()) {
            Circumstances fixed = tried.fixingErrors();
            GuardedCommand again = query.rewrite(fixed);
            if (!again.body().equals(failed.body())) {
                send(again, fixed);
                return;
            }
        }
        page.tryFailure(failureOf(error));
    }

    private CallFailure failureOf(ServerError error) {
        log.failed(query, error);
        return ErrorWords.of(error, query);
    }
}

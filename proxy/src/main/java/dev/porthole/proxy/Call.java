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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One checked query on its way to a page. All of it runs on one event loop. */
final class Call {
    private static final Logger LOG = LoggerFactory.getLogger(Call.class);

    private final Cluster cluster;
    private final Catalog catalog;
    private final int maxBytes;
    private final CheckedQuery query;
    private final EventLoop loop;
    private final long deadlineNanos;
    private final Promise<Page> page;
    private final Inquiry inquiry;

    Call(
            Cluster cluster,
            Catalog catalog,
            ProxySettings settings,
            CheckedQuery query,
            EventLoop loop,
            long deadlineNanos) {
        this.cluster = cluster;
        this.catalog = catalog;
        this.maxBytes = settings.pages().maxBytes();
        this.query = query;
        this.loop = loop;
        this.deadlineNanos = deadlineNanos;
        this.page = loop.newPromise();
        this.inquiry = new Inquiry(cluster, loop, deadlineNanos);
    }

    Future<Page> start() {

        Futures.then(Futures.cancelledWith(page, catalog.circumstances(query, inquiry)), page, this::send);
        return page;
    }

    private void send(Circumstances circumstances) {
        try {
            catalog.plan(query, circumstances, inquiry, page, this::send);
        } catch (Refusal refusal) {
            throw inquiry.failures() == 0 ? refusal : undescribed();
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
        // The other pages may be planned with more knowledge, and so in another order.
        if (inquiry.failures() > 0 && query.isRepeatable() && (query.skip() > 0 || writer.hasMore())) {
            throw undescribed();
        } else if (advice != null && query.skip() == 0 && writer.isEmpty()) {
            throw advice;
        }
        page.trySuccess(written);
    }

    private CallFailure undescribed() {
        LOG.warn("MongoDB failed to describe {}, without which a call cannot be answered", query.namespaces());
        return new CallFailure(
                CallFailure.Kind.UNAVAILABLE,
                "MongoDB failed to describe the collection, without which Porthole cannot answer this call. The query is not at fault. Try again shortly.");
    }

    private void recover(ServerError error, GuardedCommand failed, Circumstances tried) {
        if (failed.body().containsKey("hint") && ErrorWords.isAboutHint(error)) {
            query.namespaces().forEach(catalog::forget);
            send(tried.withoutHints());
            return;
        }
        Circumstances fixed = tried.fixingErrors();
        GuardedCommand again = query.rewrite(fixed);
        if (!again.body().equals(failed.body())) {
            send(again, fixed);
            return;
        }
        LOG.debug("A query on {} failed: {}", query.namespaces(), error.getMessage());
        page.tryFailure(ErrorWords.of(error, query));
    }
}

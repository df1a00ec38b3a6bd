package dev.porthole.gateway;

import dev.porthole.admin.Metrics;
import dev.porthole.audit.AuditLine;
import dev.porthole.audit.AuditLog;
import dev.porthole.audit.Verdict;
import dev.porthole.caller.Caller;
import dev.porthole.caller.LoginFailure;
import dev.porthole.command.Namespace;
import dev.porthole.command.Page;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Puts what happened in the audit trail and the metrics. Messages stay out of both, since they can quote values. */
final class Recorder {
    private static final CompletableFuture<Boolean> NOTHING_TO_WRITE = CompletableFuture.completedFuture(true);

    /** The page is null unless the verdict is OK. The code is that of MongoDB's error. */
    record Outcome(
            Verdict verdict,
            OptionalInt code,
            Map<Namespace, Set<String>> touched,
            @Nullable Page page,
            long nanos) {
        int rows() {
            return page == null ? 0 : page.rows();
        }

        int bytes() {
            return page == null ? 0 : page.json().length;
        }
    }

    private final @Nullable AuditLog log;
    private final Metrics metrics;
    private final LoginTally logins = new LoginTally(System::nanoTime);

    Recorder(@Nullable AuditLog log, Metrics metrics) {
        this.log = log;
        this.metrics = metrics;
    }

    /** Completes, on any thread, with whether the call may be answered. */
    CompletableFuture<Boolean> write(
            Access access, String tool, Map<String, ?> arguments, Outcome outcome, Executor loop) {
        if (log == null) {
            return NOTHING_TO_WRITE;
        }
        return log.write(
                new AuditLine("call")
                        .text("sub", access.caller().subject())
                        .text("auth", access.caller().method())
                        .text("role", access.role().name())
                        .text("tool", tool)
                        .text("database", arguments.get("database"))
                        .text("collection", arguments.get("collection"))
                        .touched(outcome.touched())
                        .shape(arguments)
                        .text("verdict", outcome.verdict().label())
                        .number("code", outcome.code())
                        .number("rows", outcome.rows())
                        .number("bytes", outcome.bytes())
                        .duration(outcome.nanos())
                        .text("policyHash", access.policyHash())
                        .trace(access.traceparent()),
                loop);
    }

    void count(String tool, Outcome outcome, boolean written) {
        if (written) {
            metrics.call(tool, outcome.verdict().label(), outcome.nanos(), outcome.rows(), outcome.bytes());
        } else {
            metrics.call(tool, Verdict.UNRECORDED.label(), outcome.nanos(), 0, 0);
        }
    }

    /** The caller is null unless its token was good: an unverified token can claim anything. */
    void loginFailed(
            LoginFailure failure,
            @Nullable Caller caller,
            String policyHash,
            @Nullable SocketAddress peer,
            @Nullable String traceparent) {
        metrics.loginFailure(failure.label());
        if (log != null && logins.add(failure)) {
            log.write(new AuditLine("login")
                    .text("sub", caller == null ? null : caller.subject())
                    .text("auth", caller == null ? null : caller.method())
                    .text("peer", peer instanceof InetSocketAddress at ? NetUtil.toSocketAddressString(at) : null)
                    .text("verdict", "denied")
                    .number("status", failure.status())
                    .text("reason", failure.label())
                    .text("policyHash", policyHash)
                    .trace(traceparent));
        }
    }

    boolean isWorking() {
        return log == null || log.isWritable();
    }

    /** To be called about once a second. */
    void catchUp() {
        if (log == null) {
            return;
        }
        log.checkProgress();
        if (!log.isWritable()) {
            // A replica that is not ready gets no calls, so nothing else would find out that writing works again.
            log.write(new AuditLine("resumed"));
        } else if (logins.isMinuteOver()) {
            sumUpLogins(log);
        }
    }

    void close() {
        if (log != null) {
            sumUpLogins(log);
            log.close();
        }
    }

    private void sumUpLogins(AuditLog trail) {
        logins.takeUnrecorded()
                .forEach((failure, count) -> trail.write(new AuditLine("login")
                        .text("verdict", "denied")
                        .number("status", failure.status())
                        .text("reason", failure.label())
                        .number("count", count)));
    }
}

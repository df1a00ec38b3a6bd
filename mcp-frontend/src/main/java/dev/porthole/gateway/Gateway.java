package dev.porthole.gateway;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.porthole.admin.AdminServer;
import dev.porthole.admin.Metrics;
import dev.porthole.admin.PrometheusMetrics;
import dev.porthole.audit.AuditLog;
import dev.porthole.caller.Authenticator;
import dev.porthole.caller.Caller;
import dev.porthole.caller.Login;
import dev.porthole.caller.LoginFailure;
import dev.porthole.command.Names;
import dev.porthole.command.Page;
import dev.porthole.command.Tool;
import dev.porthole.environment.Environment;
import dev.porthole.environment.InvalidSettings;
import dev.porthole.memory.DropWarning;
import dev.porthole.memory.MemoryAccount;
import dev.porthole.policy.Policy;
import dev.porthole.policy.Role;
import dev.porthole.proxy.Proxy;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Admits requests, and takes every call past its limits, the proxy and the audit trail. */
public final class Gateway implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

    private final IdentitySettings identity;
    private final MemoryAccount memory = new MemoryAccount();
    private final Reloader reloader;

    private final Authenticator authenticator;
    private final ToolCall.Services services;
    private final @Nullable AdminServer admin;

    // A thread for each file and one more, so that a reload that blocks cannot hold up a revocation or another chore.
    private final ScheduledExecutorService chores =
            Executors.newScheduledThreadPool(3, new DefaultThreadFactory("porthole-chores", true));

    private volatile Optional<String> phase = Optional.of("starting");

    /** Throws InvalidSettings if a file or the admin port cannot be used; a bad policy throws its own exception. */
    public Gateway(
            GatewaySettings settings,
            @Nullable Path policyPath,
            Set<String> allowedDatabases,
            Proxy proxy,
            EventLoopGroup loops) {
        identity = settings.identity;
        reloader = new Reloader(policyPath, allowedDatabases, identity.tokens());
        if (!settings.http) {
            requireRole(identity.fixed().claims());
        }
        AuditLog audit = settings.audit ? openAudit(settings.auditPath) : null;
        authenticator =
                new Authenticator(identity.shared(), reloader::tokens, identity.issuer(), memory.roomForCache());
        CallerLimits limits = new CallerLimits(settings, proxy, loops.next());
        PrometheusMetrics metrics = settings.admin == null
                ? null
                : new PrometheusMetrics(proxy, limits.share()::waiting, memory, reloader.files());
        services = new ToolCall.Services(proxy, limits, new Recorder(audit, metrics == null ? Metrics.NONE : metrics));
        admin = settings.admin == null || metrics == null ? null : openAdmin(settings.admin, loops, metrics);

        everySecond(reloader::pollTokens);
        everySecond(reloader::pollPolicy);
        everySecond(limits.share()::sweep);
        everySecond(services.recorder()::catchUp);
        everySecond(new DropWarning(memory));
    }

    /**
     * Decides on an HTTP request. The future never fails, can be cancelled, and is done already unless a JWT is new.
     *
     * @param origin the scheme and the checked {@code Host} of the request
     */
    public Future<Admission> admit(
            @Nullable String authorization,
            String origin,
            @Nullable SocketAddress peer,
            @Nullable String traceparent,
            Runnable onDoubt,
            EventLoop loop) {
        Promise<Admission> admission = loop.newPromise();
        CompletableFuture<Login> login = authenticator.authenticate(authorization, onDoubt);
        login.thenApply(known -> decide(known, origin, peer, traceparent)).whenComplete((decided, failure) -> {
            if (!login.isCancelled()) {
                admission.trySuccess(failure == null ? decided : broken(failure));
            }
        });
        return login.isDone() ? admission : admission.addListener(done -> login.cancel(false));
    }

    /** Decides on a message from stdio, whose caller can lose its role in a reload. */
    public Admission admitLocal(@Nullable String traceparent) {
        return decide(identity.fixed(), "", null, traceparent);
    }

    /** The protected-resource metadata, where there is an issuer. */
    public Optional<byte[]> resourceMetadata(String origin) {
        return identity.resource().metadata(origin);
    }

    /** Call it on {@code loop}. The future fails only with a Refusal or a CallFailure, and can be cancelled. */
    public Future<Page> call(Access access, Tool tool, Map<String, ?> arguments, EventLoop loop) {
        return new ToolCall(services, access, tool.label(), arguments, loop).query(tool);
    }

    /**
     * As {@link #call}, for an answer that comes from the policy alone.
     *
     * @param operation a fixed word, never the caller's, since it labels a metric
     */
    public Future<Page> read(
            Access access, String operation, Map<String, ?> arguments, Supplier<Page> answer, EventLoop loop) {
        return new ToolCall(services, access, operation, arguments, loop).read(answer);
    }

    public MemoryAccount memory() {
        return memory;
    }

    public Policy policy() {
        return reloader.policy();
    }

    /** The listener runs on a background thread. */
    public void onPolicyChange(Runnable listener) {
        reloader.onPolicyChange(listener);
    }

    public void serving() {
        phase = Optional.empty();
    }

    public void draining() {
        phase = Optional.of("shutting down");
    }

    @Override
    public void close() {
        chores.shutdown();
        authenticator.close();
        if (admin != null) {
            admin.close();
        }
        services.recorder().close();
    }

    private void requireRole(Map<String, ?> claims) {
        if (policy().roleFor(claims).isEmpty()) {
            throw new InvalidSettings(
                    IdentitySettings.CLAIMS,
                    policy().claimLeftOut(claims)
                            .map(name -> "these claims say that " + Names.quote(name)
                                    + " is left out, and the policy tests it")
                            .orElse("no role of the policy matches these claims"));
        }
    }

    private Admission decide(Login login, String origin, @Nullable SocketAddress peer, @Nullable String traceparent) {
        Policy policy = policy();
        Caller caller = login instanceof Caller known ? known : null;
        LoginFailure failure;
        if (caller == null) {
            failure = (LoginFailure) login;
        } else {
            Optional<Role> role = policy.roleFor(caller.claims());
            if (role.isPresent()) {
                return new Access(caller, role.get(), policy.hash(), traceparent);
            }
            failure = policy.claimLeftOut(caller.claims()).isPresent()
                    ? LoginFailure.CLAIM_LEFT_OUT
                    : LoginFailure.NO_ROLE;
        }
        services.recorder().loginFailed(failure, caller, policy.hash(), peer, traceparent);
        return new Denial(failure.status(), identity.resource().challenge(failure, origin), failure.reason());
    }

    private static Denial broken(Throwable failure) {
        LOG.error("Cannot decide on a request", failure);
        return new Denial(503, null, "The token could not be checked; retry in 5 seconds");
    }

    private Optional<String> obstacle() {
        Optional<String> now = phase;
        if (now.isPresent()) {
            return now;
        }
        if (!services.proxy().isReady()) {
            return Optional.of("MongoDB is not reachable, or refuses the login");
        }
        if (!services.recorder().isWorking()) {
            return Optional.of("the audit trail cannot be written");
        }
        return authenticator.isReady() ? Optional.empty() : Optional.of("the issuer's keys are not known");
    }

    private void everySecond(Runnable chore) {
        Runnable undying = () -> {
            try {
                chore.run();
            } catch (RuntimeException | VirtualMachineError e) {
                // An executor drops a task that throws, and a revoked token would then live on unnoticed.
                LOG.error("A background task failed, and will run again", e);
            }
        };
        chores.scheduleWithFixedDelay(undying, 1, 1, SECONDS);
    }

    private AdminServer openAdmin(InetSocketAddress address, EventLoopGroup loops, PrometheusMetrics metrics) {
        try {
            return new AdminServer(address, loops, memory, this::obstacle, metrics);
        } catch (IOException e) {
            authenticator.close();
            throw new InvalidSettings(GatewaySettings.ADMIN_PORT, "cannot listen: " + e.getMessage());
        }
    }

    private static AuditLog openAudit(@Nullable Path path) {
        try {
            return AuditLog.open(path);
        } catch (IOException e) {
            throw new InvalidSettings(
                    GatewaySettings.AUDIT_PATH, "cannot append to the file: " + Environment.reason(e));
        }
    }
}

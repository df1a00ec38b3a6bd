package dev.porthole.gateway;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.porthole.admin.AdminServer;
import dev.porthole.admin.Metrics;
import dev.porthole.admin.PrometheusMetrics;
import dev.porthole.audit.AuditLog;
import dev.porthole.caller.Authenticator;
import dev.porthole.command.Names;
import dev.porthole.environment.Environment;
import dev.porthole.environment.InvalidSettings;
import dev.porthole.memory.DropWarning;
import dev.porthole.memory.MemoryAccount;
import dev.porthole.policy.Policy;
import dev.porthole.proxy.Proxy;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts admission and calls together with what they need, runs their chores, and tells the probes of their state. */
public final class Gateway implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

    private final MemoryAccount memory = new MemoryAccount();
    private final Reloader reloader;
    private final Authenticator authenticator;
    private final Admissions admissions;
    private final Calls calls;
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
        IdentitySettings identity = settings.identity;
        reloader = new Reloader(policyPath, allowedDatabases, identity.tokens());
        if (!settings.http) {
            requireRole(reloader.policy(), identity.fixed().claims());
        }
        AuditLog audit = settings.audit ? openAudit(settings.auditPath) : null;
        authenticator =
                new Authenticator(identity.shared(), reloader::tokens, identity.issuer(), memory.roomForCache());
        CallerLimits limits = new CallerLimits(settings, proxy, loops.next());
        PrometheusMetrics metrics = settings.admin == null
                ? null
                : new PrometheusMetrics(proxy, limits.share()::waiting, memory, reloader.files());
        Recorder recorder = new Recorder(audit, metrics == null ? Metrics.NONE : metrics);
        admissions = new Admissions(identity, authenticator, reloader, recorder);
        calls = new Calls(proxy, limits, recorder);
        admin = settings.admin == null || metrics == null ? null : openAdmin(settings.admin, loops, metrics);

        everySecond(reloader::pollTokens);
        everySecond(reloader::pollPolicy);
        everySecond(limits.share()::sweep);
        everySecond(recorder::catchUp);
        everySecond(new DropWarning(memory));
    }

    public Admissions admissions() {
        return admissions;
    }

    public Calls calls() {
        return calls;
    }

    public MemoryAccount memory() {
        return memory;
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
        calls.recorder.close();
    }

    private static void requireRole(Policy policy, Map<String, ?> claims) {
        if (policy.roleFor(claims).isEmpty()) {
            throw new InvalidSettings(
                    IdentitySettings.CLAIMS,
                    policy.claimLeftOut(claims)
                            .map(name -> "these claims say that " + Names.quote(name)
                                    + " is left out, and the policy tests it")
                            .orElse("no role of the policy matches these claims"));
        }
    }

    private Optional<String> obstacle() {
        Optional<String> now = phase;
        if (now.isPresent()) {
            return now;
        }
        if (!calls.proxy.isReady()) {
            return Optional.of("MongoDB is not reachable, or refuses the login");
        }
        if (!calls.recorder.isWorking()) {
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

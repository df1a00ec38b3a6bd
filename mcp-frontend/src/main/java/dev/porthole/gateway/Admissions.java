package dev.porthole.gateway;

import dev.porthole.caller.Authenticator;
import dev.porthole.caller.Caller;
import dev.porthole.caller.Login;
import dev.porthole.caller.LoginFailure;
import dev.porthole.policy.Policy;
import dev.porthole.policy.Role;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.net.SocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out who is asking and in which role, and records those that it turns away. */
public final class Admissions {
    private static final Logger LOG = LoggerFactory.getLogger(Admissions.class);

    private final IdentitySettings identity;
    private final Authenticator authenticator;
    private final Reloader reloader;
    private final Recorder recorder;

    Admissions(IdentitySettings identity, Authenticator authenticator, Reloader reloader, Recorder recorder) {
        this.identity = identity;
        this.authenticator = authenticator;
        this.reloader = reloader;
        this.recorder = recorder;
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

    private Admission decide(Login login, String origin, @Nullable SocketAddress peer, @Nullable String traceparent) {
        Policy policy = reloader.policy();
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
        recorder.loginFailed(failure, caller, policy.hash(), peer, traceparent);
        return new Denial(failure.status(), identity.resource().challenge(failure, origin), failure.reason());
    }

    private static Denial broken(Throwable failure) {
        LOG.error("Cannot decide on a request", failure);
        return new Denial(503, null, "The token could not be checked; retry in 5 seconds");
    }
}

package dev.porthole.wire;

import java.util.concurrent.CompletionException;

/** A connection could not be made or kept. The message names the step and the remedy, and is for the log alone. */
public final class WireFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Step {
        DNS("DNS lookup", "Check the host name in MONGODB_URI, and this machine's resolver."),
        TCP(
                "TCP connection",
                "Check that MongoDB runs at that host and port, and that no firewall or IP access list"
                        + " stands in the way."),
        TLS(
                "TLS handshake",
                "Check that the server uses TLS, that tlsCAFile holds its authority, and that its"
                        + " certificate names this host."),
        HELLO(
                "MongoDB handshake",
                "Check that this is a responsive MongoDB. If it requires TLS or a client"
                        + " certificate, set tls=true or tlsCertificateKeyFile."),
        LOGIN("login", "Check the user, the password or certificate, and authSource in MONGODB_URI."),
        NETWORK("connection", "Check the server and the network."),
        PROTOCOL("reading a reply", "Check that only MongoDB answers at that address.");

        private final String title;
        private final String remedy;

        Step(String title, String remedy) {
            this.title = title;
            this.remedy = remedy;
        }
    }

    private final Step step;
    private final String detail;
    private final boolean timeout;
    private final int code;

    public WireFailure(Step step, String detail) {
        this(step, detail, false, 0);
    }

    public WireFailure(Step step, ErrorReply error) {
        this(step, error.summary(), false, error.code());
    }

    private WireFailure(Step step, String detail, boolean timeout, int code) {
        super(step.title + " failed: " + detail + ". " + step.remedy, null, false, false);
        this.step = step;
        this.detail = detail;
        this.timeout = timeout;
        this.code = code;
    }

    public static WireFailure timeout(Step step) {
        return new WireFailure(step, "no answer in time", true, 0);
    }

    /** {@code cause} as a failure of {@code step}, unless it already names its own. */
    public static WireFailure of(Step step, Throwable cause) {
        if (cause instanceof CompletionException && cause.getCause() != null) {
            return of(step, cause.getCause());
        }
        if (cause instanceof WireFailure known) {
            return known;
        }
        String message = cause.getMessage();
        return new WireFailure(step, message == null ? cause.getClass().getSimpleName() : message);
    }

    /** The same fault, blamed on the step during which the connection broke. */
    WireFailure during(Step current) {
        return step == Step.NETWORK || step == Step.PROTOCOL ? new WireFailure(current, detail, timeout, code) : this;
    }

    public Step step() {
        return step;
    }

    /** MongoDB's error code, or zero. */
    public int code() {
        return code;
    }

    public boolean isTimeout() {
        return timeout;
    }
}

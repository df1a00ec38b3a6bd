package dev.porthole.demo.bench.contenders;

import dev.porthole.demo.bench.loads.Policies;
import java.util.Locale;

/** How a server is reached and configured. Unless the name says otherwise: plain HTTP, a static token, a small policy. */
public enum Setup {
    HTTP,
    STDIO,
    TLS,
    JWT,
    TLS_JWT,
    POLICY_400,
    /** As the chart runs it: metrics are kept, and the audit trail goes to a pipe. */
    SIDECAR;

    public static Setup titled(String title) {
        return valueOf(title.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    public String title() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    boolean hasTls() {
        return this == TLS || this == TLS_JWT;
    }

    boolean hasJwt() {
        return this == JWT || this == TLS_JWT;
    }

    int policySize() {
        return this == POLICY_400 ? 400 : Policies.SMALL;
    }
}

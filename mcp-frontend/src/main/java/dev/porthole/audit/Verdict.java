package dev.porthole.audit;

import dev.porthole.command.CallFailure;
import dev.porthole.command.Refusal;
import java.util.Locale;

/** How a call ended. */
public enum Verdict {
    OK,
    /** The policy or the grammar does not allow it. */
    REFUSED,
    /** The caller is over one of its limits. */
    LIMITED,
    CANCELLED,
    TIMEOUT,
    UNAVAILABLE,
    BUSY,
    REJECTED,
    GATE,
    INTERNAL,
    /** Its record could not be written, so this one is only ever counted. */
    UNRECORDED;

    private final String label = name().toLowerCase(Locale.ROOT);

    public String label() {
        return label;
    }

    public static Verdict of(Throwable failure) {
        if (!(failure instanceof CallFailure call)) {
            return failure instanceof Refusal ? REFUSED : INTERNAL;
        }
        return switch (call.kind()) {
            case TIMEOUT -> TIMEOUT;
            case UNAVAILABLE -> UNAVAILABLE;
            case BUSY -> BUSY;
            case REJECTED -> REJECTED;
            case GATE -> GATE;
            case INTERNAL -> INTERNAL;
        };
    }
}

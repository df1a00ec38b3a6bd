package dev.porthole.command;

/** An accepted call that got no answer. The message is for the model: it holds no host, scope or hidden value. */
public final class CallFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Kind {
        TIMEOUT,
        UNAVAILABLE,
        /** The pool and its queue are full. */
        BUSY,
        /** MongoDB rejected the query. */
        REJECTED,
        /** The frame gate stopped the command, which means a bug in Porthole. */
        GATE,
        INTERNAL
    }

    private final Kind kind;

    public CallFailure(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}

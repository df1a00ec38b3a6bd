package dev.porthole.command;

import java.util.OptionalInt;

/** An accepted call that got no answer. The message is for the model: it holds no host, scope or hidden value. */
public final class CallFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Kind {
        TIMEOUT,
        /** MongoDB cannot or may not answer, through no fault of the query. */
        UNAVAILABLE,
        /** The pool and its queue are full, or MongoDB limits its load. */
        BUSY,
        /** MongoDB rejected the query. */
        REJECTED,
        /** The frame gate stopped the command, which means a bug in Porthole. */
        GATE,
        INTERNAL
    }

    private final Kind kind;
    private final int code;

    public CallFailure(Kind kind, String message) {
        this(kind, message, 0);
    }

    private CallFailure(Kind kind, String message, int code) {
        super(message, null, false, false);
        this.kind = kind;
        this.code = code;
    }

    /** The same failure, caused by an error of MongoDB's. Zero, which is MongoDB's code for success, changes nothing. */
    public CallFailure withCode(int cause) {
        return cause == 0 ? this : new CallFailure(kind, reason(), cause);
    }

    /** MongoDB's error code, if an error of MongoDB's ended the call. */
    public OptionalInt code() {
        return code == 0 ? OptionalInt.empty() : OptionalInt.of(code);
    }

    public Kind kind() {
        return kind;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}

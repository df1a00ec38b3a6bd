package dev.porthole.command;

/** MongoDB's own error for a command. Its text can hold the scope, so it stays out of the exception's message. */
public final class ServerError extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int code;
    private final String codeName;
    private final String text;

    public ServerError(int code, String codeName, String text) {
        super("MongoDB error " + code + " (" + codeName + ")", null, false, false);
        this.code = code;
        this.codeName = codeName;
        this.text = text;
    }

    public int code() {
        return code;
    }

    public Blame blame() {
        return Blame.of(code);
    }

    public String codeName() {
        return codeName;
    }

    /** Neither for a model nor for a log. */
    public String text() {
        return text;
    }
}

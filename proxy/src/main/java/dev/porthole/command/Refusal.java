package dev.porthole.command;

/** A call that Porthole will not run. The message is for the model, and says how to fix the call. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String path;

    public Refusal(Object path, String message) {
        // Refusals are everyday answers, and a stack trace would be their main cost.
        super(message, null, false, false);
        this.path = path.toString();
    }

    /** Where the fault is in the arguments, such as {@code pipeline[2].$lookup.from}. */
    public String path() {
        return path;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}

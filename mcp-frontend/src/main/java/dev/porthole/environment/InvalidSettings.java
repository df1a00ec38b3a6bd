package dev.porthole.environment;

import java.util.List;

/** Stops the start. Each mistake names its variable and the reason, and holds no secret. */
public final class InvalidSettings extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient List<String> mistakes;

    public InvalidSettings(List<String> mistakes) {
        super(String.join("\n", mistakes), null, false, false);
        this.mistakes = List.copyOf(mistakes);
    }

    public InvalidSettings(String variable, String reason) {
        this(List.of(variable + ": " + reason));
    }

    public List<String> mistakes() {
        return mistakes;
    }
}

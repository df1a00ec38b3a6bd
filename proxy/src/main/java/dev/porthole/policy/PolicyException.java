package dev.porthole.policy;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Every mistake in a policy file. The message lists them, one on a line. */
public final class PolicyException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The path is a place in the file, such as {@code databases.shop.collections.orders.allowedFields[2]}. */
    public record Mistake(String path, String reason) {
        @Override
        public String toString() {
            return path + ": " + reason;
        }
    }

    private final transient List<Mistake> mistakes;

    PolicyException(List<Mistake> mistakes) {
        super(
                "The policy has " + mistakes.size() + (mistakes.size() == 1 ? " mistake:" : " mistakes:")
                        + mistakes.stream().map(mistake -> "\n  " + mistake).collect(joining()),
                null,
                false,
                false);
        this.mistakes = List.copyOf(mistakes);
    }

    public List<Mistake> mistakes() {
        return mistakes;
    }
}

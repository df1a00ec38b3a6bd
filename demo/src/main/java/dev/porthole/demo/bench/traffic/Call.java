package dev.porthole.demo.bench.traffic;

import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A request, and the check of its reply. Parsing is dear, so a reply equal to one that has passed, passes. */
public final class Call {
    private static final int EXCERPT = 600;

    private final String request;
    private final Consumer<String> fullCheck;
    private final UnaryOperator<String> stablePart;
    private volatile @Nullable String passed;

    public Call(String request, Consumer<String> fullCheck) {
        this(request, fullCheck, reply -> reply);
    }

    /** For a server whose replies differ each time: {@code stablePart} cuts out all that the check reads. */
    public Call(String request, Consumer<String> fullCheck, UnaryOperator<String> stablePart) {
        this.request = request;
        this.fullCheck = fullCheck;
        this.stablePart = stablePart;
    }

    String request() {
        return request;
    }

    /** Makes the call once, and checks its reply. */
    public void make(Connection connection) {
        check(Rpc.await(connection.send(request)));
    }

    void check(String reply) {
        String stable = stablePart.apply(reply);
        if (stable.equals(passed)) {
            return;
        }
        try {
            fullCheck.accept(reply);
        } catch (RuntimeException e) {
            throw new IllegalStateException(
                    excerpt(String.valueOf(e.getMessage())) + "\n  reply: " + excerpt(reply), e);
        }
        passed = stable;
    }

    private static String excerpt(String text) {
        return text.length() > EXCERPT ? text.substring(0, EXCERPT) + "..." : text;
    }
}

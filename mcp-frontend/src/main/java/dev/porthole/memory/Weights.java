package dev.porthole.memory;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Estimates of heap, in bytes. */
public final class Weights {
    // What each part of a message comes to. Text in a string counts alike, since it may be JSON too.
    private static final int CONTAINER_BYTES = 768;
    private static final int VALUE_BYTES = 128;
    private static final int CHARACTER_BYTES = 8;

    private static final int OBJECT_BYTES = 48;

    private Weights() {}

    /** Parsed, checked and rewritten, a query can take a hundred times the size of its text. */
    public static int ofCall(byte[] message) {
        long weight = CONTAINER_BYTES;
        for (byte next : message) {
            weight += next == '{' || next == '[' ? CONTAINER_BYTES : next == ',' ? VALUE_BYTES : CHARACTER_BYTES;
        }
        return (int) Math.min(weight, Integer.MAX_VALUE);
    }

    /** Parsed JSON that is only kept. */
    public static int ofTree(@Nullable Object tree) {
        if (tree instanceof Map<?, ?> members) {
            return 3 * OBJECT_BYTES
                    + members.entrySet().stream()
                            .mapToInt(member -> OBJECT_BYTES + ofTree(member.getKey()) + ofTree(member.getValue()))
                            .sum();
        }
        if (tree instanceof List<?> items) {
            return 2 * OBJECT_BYTES + items.stream().mapToInt(Weights::ofTree).sum();
        }
        return OBJECT_BYTES + 2 * String.valueOf(tree).length();
    }
}

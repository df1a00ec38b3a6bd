package dev.porthole.gate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.porthole.ejson.BsonCursor;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The keys seen so far in one encoded document. The first few are compared in place, which is most documents whole. */
final class Keys {
    private static final int FEW = 16;

    private final int[] starts = new int[FEW];
    private int count;
    private @Nullable Set<String> others;

    /** Tells whether the element's key is new. */
    boolean add(BsonCursor element) {
        byte[] bytes = element.bytes();
        int start = element.nameStart();
        // With its terminator, so that no key equals the start of a longer one.
        int length = element.nameLength() + 1;
        for (int i = 0; i < count; i++) {
            if (bytes[starts[i]] == bytes[start]
                    && Arrays.equals(bytes, starts[i], starts[i] + length, bytes, start, start + length)) {
                return false;
            }
        }
        if (count < FEW) {
            starts[count++] = start;
            return true;
        }
        if (others == null) {
            others = new HashSet<>();
        }
        return others.add(new String(bytes, start, length, ISO_8859_1));
    }
}

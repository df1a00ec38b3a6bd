package dev.porthole.promise;

import java.util.Arrays;

/** Shows where two long texts part. */
final class Difference {
    private Difference() {}

    static int shared(String one, String other) {
        int at = Arrays.mismatch(one.toCharArray(), other.toCharArray());
        return at < 0 ? one.length() : at;
    }

    static String between(String one, String other) {
        int from = Math.max(0, shared(one, other) - 80);
        return "\n      " + excerpt(one, from) + "\n      " + excerpt(other, from);
    }

    static String excerpt(String text, int from) {
        int end = Math.min(text.length(), from + 400);
        return (from > 0 ? "…" : "") + text.substring(from, end) + (end < text.length() ? "…" : "");
    }
}

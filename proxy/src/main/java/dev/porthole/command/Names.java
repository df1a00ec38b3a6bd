package dev.porthole.command;

import java.util.Collection;
import java.util.Locale;
import java.util.StringJoiner;

/** Words for errors that repeat a name: bounded in length, and with the nearest valid one. */
public final class Names {
    private static final int MAX_ECHO = 100;
    private static final int MAX_LIST = 400;

    private Names() {}

    public static String shorten(String name) {
        if (name.length() <= MAX_ECHO) {
            return name;
        }
        return name.substring(0, Character.isLowSurrogate(name.charAt(MAX_ECHO)) ? MAX_ECHO - 1 : MAX_ECHO) + "…";
    }

    public static String quote(String name) {
        return '"' + shorten(name) + '"';
    }

    /** The names, as far as they fit in a few lines. */
    public static String list(Collection<String> names) {
        StringJoiner listed = new StringJoiner(", ").setEmptyValue("none");
        for (String name : names) {
            if (listed.length() > MAX_LIST) {
                return listed + " and more (see the describe tool)";
            }
            listed.add(shorten(name));
        }
        return listed.toString();
    }

    /** A sentence, with a leading space, that offers the nearest valid name; empty when none is near. */
    public static String suggest(String name, Collection<String> valid) {
        String typed = name.toLowerCase(Locale.ROOT);
        int best = Math.min(3, typed.length() / 3) + 1;
        String nearest = null;
        for (String candidate : valid) {
            if (typed.length() <= MAX_ECHO && Math.abs(candidate.length() - typed.length()) <= best) {
                int distance = distance(typed, candidate.toLowerCase(Locale.ROOT));
                if (distance < best || (distance == best && nearest != null && candidate.compareTo(nearest) < 0)) {
                    best = distance;
                    nearest = candidate;
                }
            }
        }
        return nearest == null ? "" : " Did you mean " + quote(nearest) + "?";
    }

    /** As {@link #suggest}, but lists all the valid names where none is near. */
    public static String choices(String name, Collection<String> valid) {
        String nearest = suggest(name, valid);
        return nearest.isEmpty() ? " Use one of: " + String.join(", ", valid) + "." : nearest;
    }

    /** Edit distance in which swapping two neighbours counts once. */
    private static int distance(String a, String b) {
        // One flat array: the JVM makes an array of arrays many times more slowly.
        int width = b.length() + 1;
        int[] cost = new int[(a.length() + 1) * width];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j < width; j++) {
                int here = i * width + j;
                if (i == 0 || j == 0) {
                    cost[here] = i + j;
                    continue;
                }
                int replace = cost[here - width - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[here] = Math.min(replace, Math.min(cost[here - width], cost[here - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[here] = Math.min(cost[here], cost[here - 2 * width - 2] + 1);
                }
            }
        }
        return cost[cost.length - 1];
    }
}

package dev.porthole.command;

import java.util.Collection;
import org.bson.BsonInt32;
import org.jspecify.annotations.Nullable;

/** Dotted field paths, where a path covers everything beneath it. */
public final class FieldPaths {
    private static final int MAX_POSITION_DIGITS = 9;

    private FieldPaths() {}

    public static String root(String path) {
        int dot = path.indexOf('.');
        return dot < 0 ? path : path.substring(0, dot);
    }

    /** Whether {@code path} is {@code parent} or lies beneath it. */
    public static boolean covers(String parent, String path) {
        return path.startsWith(parent) && (path.length() == parent.length() || path.charAt(parent.length()) == '.');
    }

    public static boolean isBeneath(String path, String parent) {
        return path.length() > parent.length() && covers(parent, path);
    }

    public static boolean covered(Collection<String> parents, String path) {
        for (int end = path.length(); end > 0 && !parents.isEmpty(); end = path.lastIndexOf('.', end - 1)) {
            if (parents.contains(path.substring(0, end))) {
                return true;
            }
        }
        return false;
    }

    /** Whether one of {@code paths} is at, above or beneath {@code path}. */
    public static boolean overlaps(Collection<String> paths, String path) {
        if (paths.isEmpty()) {
            return false;
        }
        for (String other : paths) {
            if (covers(other, path) || covers(path, other)) {
                return true;
            }
        }
        return false;
    }

    public static boolean isPosition(String segment) {
        for (int i = 0; i < segment.length(); i++) {
            if (segment.charAt(i) < '0' || segment.charAt(i) > '9') {
                return false;
            }
        }
        return !segment.isEmpty();
    }

    /** The position that a part names, if it is one that an array can have. "00" is a name. */
    public static @Nullable BsonInt32 position(String segment) {
        return isPosition(segment) && segment.length() <= (segment.charAt(0) == '0' ? 1 : MAX_POSITION_DIGITS)
                ? new BsonInt32(Integer.parseInt(segment))
                : null;
    }

    /** Whether a part after the first could be an array position. */
    public static boolean hasPosition(String path) {
        String[] segments = path.split("\\.", -1);
        for (int i = 1; i < segments.length; i++) {
            if (isPosition(segments[i])) {
                return true;
            }
        }
        return false;
    }

    public static boolean shareARoot(Collection<String> paths) {
        return paths.stream().map(FieldPaths::root).distinct().count() < paths.size();
    }
}

package dev.porthole.policy;

import dev.porthole.command.FieldPaths;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which paths a policy can hold, and how its lists of them relate. */
public final class PolicyPaths {
    private static final int MAX_PARTS = 100;

    private PolicyPaths() {}

    /** Why a policy cannot hold this path; null if it can. */
    public static @Nullable String fault(String path) {
        if (path.indexOf(0) >= 0) {
            return "A field path cannot hold the NUL character.";
        }
        String[] parts = path.split("\\.", -1);
        for (int i = 0; i < parts.length; i++) {
            String part = parts[i];
            if (part.isEmpty()) {
                return "A field path cannot be empty, or have an empty part.";
            }
            if (part.startsWith("$")) {
                return "No part of a field path can start with \"$\".";
            }
            if (part.equals("*") || part.equals("**")) {
                return "There are no wildcards. List each field; a path covers everything beneath it.";
            }
            if ((i > 0 && FieldPaths.isPosition(part)) || (part.endsWith("]") && part.matches(".*\\[(\\d*|\\*)]"))) {
                return "A field path cannot name an array position. \"items.sku\" covers every element of \"items\".";
            }
        }
        return parts.length > MAX_PARTS ? "A field path can have at most " + MAX_PARTS + " parts." : null;
    }

    /** One of these that the path lies beneath. */
    static @Nullable String parentIn(Collection<String> paths, String path) {
        for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
            if (paths.contains(path.substring(0, dot))) {
                return path.substring(0, dot);
            }
        }
        return null;
    }

    /** One of these that lies beneath the path. */
    static @Nullable String childIn(Collection<String> paths, String path) {
        for (String candidate : paths) {
            if (FieldPaths.isBeneath(candidate, path)) {
                return candidate;
            }
        }
        return null;
    }

    /** Leaves out each path that another covers. */
    static List<String> outermost(Set<String> paths) {
        Set<String> outermost = new LinkedHashSet<>();
        for (String path : paths) {
            if (parentIn(paths, path) == null) {
                outermost.add(path);
            }
        }
        return List.copyOf(outermost);
    }

    /** The paths that cover just what both lists do. */
    static Set<String> intersection(List<String> paths, Set<String> bounds) {
        Set<String> shared = new LinkedHashSet<>();
        for (String path : paths) {
            if (FieldPaths.covered(bounds, path)) {
                shared.add(path);
            } else {
                bounds.stream()
                        .filter(bound -> FieldPaths.isBeneath(bound, path))
                        .forEach(shared::add);
            }
        }
        return shared;
    }
}

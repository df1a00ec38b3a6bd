package dev.porthole.guard;

import dev.porthole.command.Location;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One read of a collection: the checked steps that follow it, and the fields that they use. */
final class Read {
    /** Steps with the same result as those after the filter, which are faster where an index lists the path's values. */
    record Shortcut(String path, List<Step> steps) {}

    final Source.Scoped scoped;
    final Location at;
    final List<Step> steps = new ArrayList<>();

    @Nullable
    Shortcut shortcut;

    private final Set<String> used = new LinkedHashSet<>();
    private boolean usesEverything;

    Read(Source.Scoped scoped, Location at) {
        this.scoped = scoped;
        this.at = at;
    }

    Source source() {
        return scoped.source();
    }

    void uses(String path) {
        used.add(path);
    }

    void usesEverything() {
        usesEverything = true;
    }

    boolean needsAllFields() {
        return usesEverything;
    }

    /** The readable paths that the steps depend on. */
    Set<String> fields() {
        return usesEverything ? source().readable : source().readableAround(used);
    }
}

package dev.porthole.query;

import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.view.CallerView;
import dev.porthole.view.CollectionView;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One read of a collection: the checked stages that follow it, and the fields that they use. */
public final class CollectionRead {
    /** Stages with the same result as those after the filter, which are faster where an index lists the path's values. */
    public record Shortcut(String path, List<Stage> stages) {}

    public final CallerView caller;
    public final Location at;
    public final List<Stage> stages = new ArrayList<>();

    public @Nullable Shortcut shortcut;

    private final Set<String> used = new LinkedHashSet<>();
    private boolean usesEverything;

    public CollectionRead(CallerView caller, Location at) {
        this.caller = caller;
        this.at = at;
    }

    /** Another read of the same fields. */
    public CollectionRead with(List<Stage> others) {
        CollectionRead again = new CollectionRead(caller, at);
        again.stages.addAll(others);
        again.used.addAll(used);
        again.usesEverything = usesEverything;
        return again;
    }

    public CollectionView view() {
        return caller.view();
    }

    public void uses(String path) {
        used.add(path);
    }

    public void usesEverything() {
        usesEverything = true;
    }

    public boolean needsAllFields() {
        return usesEverything;
    }

    /** The paths that the stages name. */
    public Set<String> named() {
        return Collections.unmodifiableSet(used);
    }

    /** The readable paths that the stages depend on. */
    public Set<String> fields() {
        return usesEverything ? view().readable : readableAround(used);
    }

    /** What an inclusion of these paths leaves of the readable fields. */
    public Set<String> readableWithin(Collection<String> paths) {
        Set<String> found = new LinkedHashSet<>();
        for (String path : paths) {
            found.addAll(FieldPaths.covered(view().readable, path) ? List.of(path) : readableAround(List.of(path)));
        }
        return found;
    }

    /** The readable paths at, above or beneath any of these. */
    private Set<String> readableAround(Collection<String> paths) {
        Set<String> found = new LinkedHashSet<>();
        for (String path : paths) {
            if (view().readable.contains(path)) {
                // No readable path lies beneath another.
                found.add(path);
                continue;
            }
            List<String> kin = view().readableBeneath(FieldPaths.root(path));
            // A path that only another collection or an earlier stage supplies still depends on its stored parents.
            boolean onlyParents = !FieldPaths.overlaps(kin, path);
            for (String candidate : kin) {
                if (onlyParents || FieldPaths.covers(candidate, path) || FieldPaths.covers(path, candidate)) {
                    found.add(candidate);
                }
            }
        }
        return found;
    }
}

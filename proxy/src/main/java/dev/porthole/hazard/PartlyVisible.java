package dev.porthole.hazard;

import dev.porthole.command.FieldPaths;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * The values of a row that have something hidden or masked within. A projection drops the scalars of such an array, so
 * some tests give another result on the stored value.
 *
 * @param children the visible paths directly beneath those parents, which tell a number that is a name from a position
 */
public record PartlyVisible(Set<String> parents, Set<String> children) {
    public static final PartlyVisible NONE = new PartlyVisible(Set.of(), Set.of());

    /** From the paths at which what is visible ends, or a mask begins. */
    public static PartlyVisible above(Collection<String> cuts) {
        Set<String> parents = new HashSet<>();
        Set<String> children = new HashSet<>(cuts);
        for (String path : cuts) {
            for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
                parents.add(path.substring(0, dot));
            }
        }
        children.addAll(parents);
        return parents.isEmpty() ? NONE : new PartlyVisible(parents, children);
    }

    public boolean isParent(String path) {
        return parents.contains(path);
    }

    public boolean isAtOrBeneathOne(String path) {
        return FieldPaths.covered(parents, path);
    }

    boolean hasPosition(String path) {
        for (int dot = path.indexOf('.'); dot >= 0 && !parents.isEmpty(); dot = path.indexOf('.', dot + 1)) {
            String next = FieldPaths.root(path.substring(dot + 1));
            String parent = path.substring(0, dot);
            if (isParent(parent) && FieldPaths.isPosition(next) && !children.contains(parent + "." + next)) {
                return true;
            }
        }
        return false;
    }

    /** With those of other rows, whose paths then start with the prefix. */
    public PartlyVisible and(PartlyVisible other, String prefix) {
        Set<String> allParents = new HashSet<>(parents);
        Set<String> allChildren = new HashSet<>(children);
        other.parents.forEach(path -> allParents.add(prefix + path));
        other.children.forEach(path -> allChildren.add(prefix + path));
        return new PartlyVisible(allParents, allChildren);
    }

    /** Once a stage has put another value at the path. */
    public PartlyVisible without(String path) {
        Set<String> left = new HashSet<>(parents);
        return left.removeIf(each -> FieldPaths.covers(path, each)) ? new PartlyVisible(left, children) : this;
    }
}

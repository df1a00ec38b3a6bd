package dev.porthole.query.check;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.FieldPaths;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A path that was found in a shape.
 *
 * @param name the path without its array positions
 * @param isInPart whether it lies under a parent that is only partly readable, or partly masked
 */
public record Field(String name, Shape shape, boolean isInPart, boolean hasPosition) {
    private static final int MAX_LISTED = 200;

    /**
     * Refuses a path that is not there. The words depend on the shape alone, so hidden and absent names get the same.
     *
     * @param owner what the path is relative to, such as {@code "$$this."}
     */
    static Field find(Shape root, String path, boolean positions, String owner, Location at) {
        Shape shape = root;
        String name = "";
        boolean inPart = false;
        boolean hasPosition = false;
        for (String segment : path.split("\\.", -1)) {
            boolean nested = !name.isEmpty();
            inPart |= nested && !shape.isWhole();
            if (positions
                    && nested
                    && FieldPaths.isPosition(segment)
                    && !shape.fields().containsKey(segment)) {
                hasPosition = true;
                continue;
            }
            Shape next = shape.field(segment);
            if (next == null) {
                throw missing(root, path, segment, owner, at);
            }
            shape = nested && !shape.isSingle() ? next.many() : next;
            name = nested ? name + "." + segment : segment;
        }
        return new Field(name, shape, inPart, hasPosition);
    }

    private static Refusal missing(Shape root, String path, String segment, String owner, Location at) {
        List<String> names = new ArrayList<>();
        collect(root, owner, names);
        String hint = FieldPaths.isPosition(segment)
                ? " A number is no array position here: use $arrayElemAt."
                : Names.suggest(owner + path, names);
        // The fields beside the missing one help most, and a long list is cut.
        String parent = owner + FieldPaths.root(path) + ".";
        names.sort(Comparator.comparing(name -> !name.startsWith(parent)));
        return new Refusal(
                at,
                "There is no field " + quote(owner + path) + " here." + hint + " Fields: " + Names.list(names) + ".");
    }

    private static void collect(Shape shape, String prefix, List<String> names) {
        shape.fields().forEach((name, field) -> {
            if (names.size() >= MAX_LISTED) {
                return;
            }
            if (field.isOpen() || field.fields().isEmpty() || prefix.length() > MAX_LISTED) {
                names.add(prefix + name);
            } else {
                collect(field, prefix + name + ".", names);
            }
        });
    }
}

package dev.porthole.query.check;

import dev.porthole.command.FieldPaths;
import dev.porthole.command.FieldType;
import dev.porthole.policy.CollectionRules;
import dev.porthole.policy.Mask;
import dev.porthole.view.CollectionView;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A collection's view, with what the checks of every call need of it. */
public final class StoredShape {
    public final CollectionView view;
    final Shape shape;
    final Set<String> filterable;
    final Set<String> sortable;

    public StoredShape(CollectionRules rules) {
        this.view = new CollectionView(rules);
        this.filterable = Set.copyOf(rules.filterable());
        this.sortable = Set.copyOf(rules.sortable());
        List<String> named = new ArrayList<>(view.readable);
        named.addAll(rules.masks().keySet());
        named.addAll(rules.fieldTypes().keySet());
        this.shape = shapeOf("", named);
    }

    private Shape shapeOf(String path, List<String> beneath) {
        Mask mask = view.rules.masks().get(path);
        if (mask != null) {
            return Shape.stored(Map.of(), false, false, mask instanceof Mask.Year ? FieldType.INT : null);
        }
        int start = path.isEmpty() ? 0 : path.length() + 1;
        Map<String, List<String>> byChild = new LinkedHashMap<>();
        for (String other : beneath) {
            if (other.length() > start) {
                byChild.computeIfAbsent(FieldPaths.root(other.substring(start)), _ -> new ArrayList<>())
                        .add(other);
            }
        }
        Map<String, Shape> fields = new LinkedHashMap<>();
        byChild.forEach((name, paths) -> fields.put(name, shapeOf(start == 0 ? name : path + "." + name, paths)));
        return Shape.stored(
                fields,
                FieldPaths.covered(view.readable, path),
                view.showsWhole(path),
                view.rules.fieldTypes().get(path));
    }
}

package dev.porthole.view;

import static dev.porthole.command.Bson.call;
import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The stages that remove what a projection can leave of hidden data. */
public final class HiddenTraces {
    private HiddenTraces() {}

    /** For after a projection, which is apart from the scan where a view or a barrier comes between. */
    public static BsonArray removal(
            CollectionView view, Collection<String> projected, boolean apartFromScan, boolean maybeSeries) {
        BsonArray stages = new BsonArray();
        if (apartFromScan) {
            closeGaps(projected, stages);
        }
        if (maybeSeries) {
            stages.add(doc("$replaceWith", inFixedOrder(view, projected)));
        }
        return stages;
    }

    /** The same after a {@code $graphLookup}. */
    public static BsonArray removalFromGraph(CollectionView view) {
        List<String> nested = view.readable.stream()
                .filter(path -> path.indexOf('.') >= 0)
                .map(path -> CollectionView.GRAPH_RESULT + "." + path)
                .toList();
        return removal(view, nested, true, false);
    }

    /**
     * A projection that is not part of the scan leaves a gap for each scalar that it drops from an array. No reply shows
     * one, but {@code $size} and {@code $unwind} do. Only recent patches of MongoDB 7.0 and later are known not to.
     */
    private static void closeGaps(Collection<String> projected, BsonArray stages) {
        BsonDocument parents = withoutGaps("$", projected);
        if (!parents.isEmpty()) {
            stages.add(doc("$addFields", parents));
        }
    }

    private static BsonDocument withoutGaps(String prefix, Collection<String> paths) {
        Map<String, List<String>> children = new LinkedHashMap<>();
        for (String path : paths) {
            String name = FieldPaths.root(path);
            if (!name.equals(path)) {
                children.computeIfAbsent(name, _ -> new ArrayList<>()).add(path.substring(name.length() + 1));
            }
        }
        BsonDocument parents = new BsonDocument();
        children.forEach((name, rest) ->
                parents.put(name, withoutGaps(text(prefix + name), withoutGaps(NestedArrays.OBJECT, rest))));
        return parents;
    }

    private static BsonValue withoutGaps(BsonString parent, BsonDocument children) {
        BsonString item = text("$$this");
        BsonValue isObject = Bson.hasType(item, "object");
        BsonValue closed = NestedArrays.change(
                parent, children, array -> Bson.filter(array, call("$or", isObject, Bson.isArray(item))));
        if (!children.isEmpty()) {
            return closed;
        }
        // Nearly every parent is an object or a list of them, and then needs nothing.
        BsonValue holdsOthers = doc("$size", Bson.filter(parent, call("$not", isObject)));
        return Bson.cond(Bson.isArray(parent), Bson.cond(holdsOthers, closed, parent), parent);
    }

    /** A time series gives fields in the order of their bucket, which hidden documents have a part in. */
    private static BsonDocument inFixedOrder(CollectionView view, Collection<String> projected) {
        Set<String> present = projected.stream().map(FieldPaths::root).collect(Collectors.toSet());
        BsonDocument ordered = new BsonDocument();
        if (present.contains(Bson.ID)) {
            ordered.put(Bson.ID, text("$" + Bson.ID));
        }
        view.readable.stream()
                .map(FieldPaths::root)
                .filter(present::contains)
                .forEach(name -> ordered.put(name, text("$" + name)));
        return ordered;
    }
}

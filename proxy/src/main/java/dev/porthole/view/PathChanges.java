package dev.porthole.view;

import static dev.porthole.command.Bson.doc;
import static dev.porthole.command.Bson.text;

import dev.porthole.command.FieldPaths;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * Writes a stage that changes the values at dotted paths in place. A dotted {@code $addFields} would not do: under an
 * array it gives each element the values of all.
 */
public final class PathChanges {

    private PathChanges() {}

    /** Each change is given a field path or a variable, which it may use more than once. */
    public static BsonDocument stage(Map<String, Function<BsonString, BsonValue>> changes) {
        return doc("$addFields", fields("$", changes));
    }

    private static BsonDocument fields(String parent, Map<String, Function<BsonString, BsonValue>> changes) {
        BsonDocument fields = new BsonDocument();
        Map<String, Map<String, Function<BsonString, BsonValue>>> nested = new LinkedHashMap<>();
        changes.forEach((path, change) -> {
            String name = FieldPaths.root(path);
            if (name.equals(path)) {
                fields.put(name, change.apply(text(parent + name)));
            } else {
                nested.computeIfAbsent(name, _ -> new LinkedHashMap<>()).put(path.substring(name.length() + 1), change);
            }
        });
        nested.forEach((name, rest) -> fields.put(
                name, NestedArrays.change(text(parent + name), fields(NestedArrays.OBJECT, rest), array -> array)));
        return fields;
    }
}

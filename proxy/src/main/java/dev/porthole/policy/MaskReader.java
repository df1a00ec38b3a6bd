package dev.porthole.policy;

import dev.porthole.command.FieldPaths;
import dev.porthole.command.Names;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Reads {@code masks}, on top of those that a role inherits. */
final class MaskReader {
    /** Each part nests the mask's expression deeper, and MongoDB takes 200 levels. */
    private static final int MAX_PATH_PARTS = 10;

    static final Map<String, Mask> NAMED = new TreeMap<>(
            Map.of("lastFour", new Mask.LastFour(), "emailDomain", new Mask.EmailDomain(), "year", new Mask.Year()));

    private static final Set<BsonType> CONSTANTS = EnumSet.of(
            BsonType.STRING,
            BsonType.BOOLEAN,
            BsonType.NULL,
            BsonType.INT32,
            BsonType.INT64,
            BsonType.DOUBLE,
            BsonType.DECIMAL128,
            BsonType.DATE_TIME,
            BsonType.OBJECT_ID);

    private MaskReader() {}

    /** The nodes of {@code declared} are keyed by readable paths. */
    static Map<String, Mask> read(Map<String, Node> declared, Map<String, Mask> inherited) {
        Map<String, Mask> masks = new LinkedHashMap<>(inherited);
        declared.forEach((path, node) -> {
            Mask mask = mask(node);
            if (mask == null) {
                return;
            }
            String parent = PolicyPaths.parentIn(declared.keySet(), path);
            if (parent != null) {
                node.mistake(
                        "The mask of " + Names.quote(parent) + " already replaces this field. Keep one of the two.");
            } else if (path.chars().filter(c -> c == '.').count() >= MAX_PATH_PARTS) {
                node.mistake("A masked path may have at most " + MAX_PATH_PARTS + " parts. Mask one of its parents.");
            } else if (couldLoosen(path, mask, inherited)) {
                node.mistake("A role cannot change a mask that \"databases\" sets, since that could show more."
                        + " To show less, leave the field out of the role's allowedFields.");
            } else {
                masks.keySet().removeIf(masked -> FieldPaths.isBeneath(masked, path));
                masks.put(path, mask);
            }
        });
        return masks;
    }

    /** Masks read the stored value, so even a constant can tell apart what another mask turns into null. */
    private static boolean couldLoosen(String path, Mask mask, Map<String, Mask> inherited) {
        if (FieldPaths.covered(inherited.keySet(), path)) {
            return !mask.equals(inherited.get(path));
        }
        return !(mask instanceof Mask.Constant) && PolicyPaths.childIn(inherited.keySet(), path) != null;
    }

    private static @Nullable Mask mask(Node node) {
        if (node.value() instanceof Map) {
            node.allowKeys(List.of("constant"));
            Node constant = node.require("constant", "\"hidden\"");
            BsonValue value = constant.isPresent() ? constant.bson(constant.value()) : null;
            if (value != null && !CONSTANTS.contains(value.getBsonType())) {
                constant.mistake("Expected a string, a number, a date, an ObjectId, true, false or null.");
            }
            return value == null ? null : new Mask.Constant(value);
        }
        String name = node.value() instanceof String text ? text : "";
        Mask mask = NAMED.get(name);
        if (mask == null) {
            String nearest = Names.suggest(name, NAMED.keySet());
            node.mistake("Unknown mask."
                    + (nearest.isEmpty()
                            ? " Use \"lastFour\", \"emailDomain\", \"year\" or {\"constant\": \"hidden\"}."
                            : nearest));
        }
        return mask;
    }
}

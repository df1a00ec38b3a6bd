package dev.porthole.query.lenient;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import dev.porthole.ejson.ExtendedJsonReader;
import dev.porthole.ejson.Json;
import dev.porthole.query.QueryLimits;
import dev.porthole.query.check.Operands;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Reads a tool's arguments as models send them: null for absent, and objects, arrays and numbers as JSON text. */
public final class Arguments {
    private static final Map<String, String> USUAL_MISTAKES = Map.of(
            "query", "filter",
            "where", "filter",
            "db", "database",
            "fields", "projection",
            "offset", "skip",
            "nextSkip", "skip",
            "orderBy", "sort",
            "key", "field");

    private static final Set<String> OF_ANY_TOOL = Arrays.stream(Tool.values())
            .flatMap(tool -> tool.arguments().stream())
            .collect(Collectors.toUnmodifiableSet());

    private final Map<String, ?> values;

    public Arguments(Tool tool, Map<String, ?> values) {
        this.values = values;
        List<String> known = tool.arguments();
        for (String name : values.keySet()) {
            // Models that fill in every argument they have seen send null for those of other tools.
            if (!known.contains(name) && (values.get(name) != null || !OF_ANY_TOOL.contains(name))) {
                String meant = USUAL_MISTAKES.getOrDefault(name, name);
                throw new Refusal(
                        Location.of(name),
                        tool.label() + " has no argument " + quote(name) + "." + Names.suggest(meant, known)
                                + " It takes " + String.join(", ", known) + ".");
            }
        }
    }

    /** Spaces around a name are a slip, unless a name that has them {@code exists}. */
    public String name(String argument, Predicate<String> exists) {
        if (values.get(argument) instanceof String text && !text.isBlank()) {
            String stripped = text.strip();
            return stripped.length() < text.length() && exists.test(text) ? text : stripped;
        }
        throw new Refusal(argument, quote(argument) + " is required, as a string. The describe tool lists the names.");
    }

    public long count(String argument, long least, long byDefault) {
        Object value = values.get(argument);
        if (isAbsent(value)) {
            return byDefault;
        }
        Location at = Location.of(argument);
        return Operands.count(ExtendedJsonReader.toBson(value, at), at, least);
    }

    public BsonDocument filter() {
        return object("filter", tree("filter"), "{\"status\": \"paid\"}");
    }

    /** Also a list of names. */
    public BsonDocument projection() {
        Object tree = treeOrWords("projection");
        if (tree instanceof List<?> names && names.stream().allMatch(String.class::isInstance)) {
            Map<Object, Object> included = new LinkedHashMap<>();
            names.forEach(name -> included.put(name, 1));
            tree = included;
        }
        return object("projection", tree, "{\"number\": 1}");
    }

    /** Also a list of pairs or of objects, as drivers take it. */
    public BsonDocument sort() {
        Object tree = treeOrWords("sort");
        if (tree instanceof List<?> items) {
            Map<Object, Object> keys = new LinkedHashMap<>();
            for (Object item : items) {
                if (item instanceof List<?> pair && pair.size() == 2 && pair.get(0) instanceof String) {
                    keys.put(pair.get(0), pair.get(1));
                } else if (item instanceof String words) {
                    String[] parts = words.strip().split("\\s*[\\s:]\\s*", 2);
                    boolean down = parts.length == 1 && parts[0].startsWith("-");
                    keys.put(
                            down ? parts[0].substring(1) : parts[0],
                            parts.length == 2 ? parts[1] : down ? "desc" : "asc");
                } else if (item instanceof Map<?, ?> key && key.size() == 1) {
                    keys.putAll(key);
                }
            }
            tree = keys.size() == items.size() ? keys : tree;
        }
        return object("sort", tree, "{\"placedAt\": -1}");
    }

    /** Also a lone stage, or stages that are each JSON text. */
    public BsonValue pipeline() {
        Location at = Location.of("pipeline");
        Object tree = tree("pipeline");
        if (tree == null) {
            throw new Refusal(at, "\"pipeline\" is required: an array of stages, such as [{\"$match\": {...}}].");
        }
        List<?> written = tree instanceof List<?> stages ? stages : List.of(tree);
        List<@Nullable Object> stages = new ArrayList<>();
        for (Object stage : written) {
            stages.add(parsed(stage, at.index(stages.size())));
        }
        return QueryLimits.check(ExtendedJsonReader.toBson(stages, at), at);
    }

    private static BsonDocument object(String argument, @Nullable Object tree, String example) {
        Location at = Location.of(argument);
        return tree == null || List.of().equals(tree)
                ? new BsonDocument()
                : Operands.document(QueryLimits.check(ExtendedJsonReader.toBson(tree, at), at), at, example);
    }

    /** Text that does not start as JSON is a list, such as "number, total". */
    private @Nullable Object treeOrWords(String argument) {
        return values.get(argument) instanceof String text
                        && !isAbsent(text)
                        && "{[\"".indexOf(text.strip().charAt(0)) < 0
                ? List.of(text.strip().split("\\s*,\\s*", -1))
                : tree(argument);
    }

    private @Nullable Object tree(String argument) {
        Object value = values.get(argument);
        return isAbsent(value) ? null : parsed(value, Location.of(argument));
    }

    private static @Nullable Object parsed(@Nullable Object value, Location at) {
        try {
            return value instanceof String text ? Json.parse(text) : value;
        } catch (Json.Malformed e) {
            throw new Refusal(
                    at,
                    "This is text, and not valid JSON: " + e.reason() + " Send JSON with quoted keys, and typed values"
                            + " as {\"$oid\": ...} or {\"$date\": ...}.");
        }
    }

    private static boolean isAbsent(@Nullable Object value) {
        return value == null || (value instanceof String text && (text.isBlank() || text.equals("null")));
    }
}

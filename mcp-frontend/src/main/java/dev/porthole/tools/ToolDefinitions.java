package dev.porthole.tools;

import static dev.porthole.tools.JsonTrees.object;

import dev.porthole.command.PageLimits;
import dev.porthole.command.Tool;
import dev.porthole.policy.CollectionRules;
import dev.porthole.policy.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What {@code tools/list} tells one role. The schemas stay plain, since clients reject much of JSON Schema. */
public final class ToolDefinitions {
    /** Clients cut a description here. */
    private static final int MAX_DESCRIPTION = 2000;

    private static final String VALUES = " Values are Extended JSON, such as {\"$date\": \"2026-03-01T00:00:00Z\"} or"
            + " {\"$oid\": \"...\"}; any value from a reply can be pasted into a filter.";
    private static final String PAGING = " While hasMore is true, pass nextSkip as skip.";
    private static final String SEE_DESCRIBE = "Call describe for each collection's fields.";

    private ToolDefinitions() {}

    public static List<Object> of(Role role, PageLimits pages) {
        List<Object> tools = new ArrayList<>();
        for (Tool tool : Tool.values()) {
            String description = withCatalogue(purpose(tool), role);
            tools.add(definition(tool.label(), description, tool.arguments(), required(tool), pages));
        }
        tools.add(definition(
                Describe.NAME,
                "Describe the MongoDB collections that you can query: their readable, filterable and sortable fields,"
                        + " field types and masks. Name a database or a collection to see only that." + PAGING,
                Describe.ARGUMENTS,
                null,
                pages));
        return tools;
    }

    private static String purpose(Tool tool) {
        return switch (tool) {
            case FIND -> "Find documents in a MongoDB collection." + PAGING + VALUES;
            case AGGREGATE ->
                "Run a read-only MongoDB aggregation pipeline, with joins among the collections of one database."
                        + " $$ROOT, JavaScript, $out and $merge are refused." + PAGING + VALUES;
            case COUNT -> "Count the documents of a MongoDB collection that match a filter." + VALUES;
            case DISTINCT -> "List the distinct values of one field of a MongoDB collection." + PAGING + VALUES;
        };
    }

    private static List<String> required(Tool tool) {
        return switch (tool) {
            case FIND, COUNT -> List.of("database", "collection");
            case AGGREGATE -> List.of("database", "collection", "pipeline");
            case DISTINCT -> List.of("database", "collection", "field");
        };
    }

    /** Adds the most that fits: every collection's fields, or their names, or only where to find them. */
    private static String withCatalogue(String purpose, Role role) {
        if (role.collections().isEmpty()) {
            return purpose + "\n\nNo collections are exposed.";
        }
        String listed = listing(purpose + "\n\nCollections (database.collection):", role, ToolDefinitions::fields);
        if (listed == null) {
            listed = listing(
                    purpose + "\n\n" + SEE_DESCRIBE + " Collections (database.collection):",
                    role,
                    rules -> "\n" + rules.namespace());
        }
        return listed != null
                ? listed
                : purpose + "\n\nThere are " + role.collections().size() + " collections. " + SEE_DESCRIBE;
    }

    private static @Nullable String listing(String opening, Role role, Function<CollectionRules, String> entry) {
        StringBuilder text = new StringBuilder(opening);
        for (CollectionRules rules : role.collections().values()) {
            if (text.append(entry.apply(rules)).length() > MAX_DESCRIPTION) {
                return null;
            }
        }
        return text.toString();
    }

    private static String fields(CollectionRules rules) {
        return "\n" + rules.namespace() + (rules.description() == null ? "" : ": " + rules.description())
                + "\n  readable: " + names(rules.readable())
                + "\n  filterable: " + names(rules.filterable())
                + "\n  sortable: " + names(rules.sortable())
                + (rules.masks().isEmpty()
                        ? ""
                        : "\n  masked: " + names(List.copyOf(rules.masks().keySet())));
    }

    private static String names(List<String> paths) {
        return paths.isEmpty() ? "(none)" : String.join(", ", paths);
    }

    private static Map<String, Object> definition(
            String name,
            String description,
            List<String> arguments,
            @Nullable List<String> required,
            PageLimits pages) {
        Map<String, Object> properties = object();
        for (String argument : arguments) {
            properties.put(argument, schema(argument, pages));
        }
        return object(
                "name",
                name,
                "title",
                "MongoDB " + name,
                "description",
                description,
                "inputSchema",
                object("type", "object", "properties", properties, "required", required),
                "annotations",
                object(
                        "readOnlyHint", true,
                        "destructiveHint", false,
                        "idempotentHint", true,
                        "openWorldHint", false));
    }

    private static Map<String, Object> schema(String argument, PageLimits pages) {
        return switch (argument) {
            case "database" -> typed("string", "The name of the database.");
            case "collection" -> typed("string", "The name of the collection, without the database.");
            case "field" -> typed("string", "The path of a readable field, such as address.city.");
            case "filter" -> document("A MongoDB query on filterable fields, such as {\"total\": {\"$gt\": 100}}.");
            case "projection" ->
                document("The fields to return, such as {\"total\": 1}. Only _id can be excluded."
                        + " Default: all readable fields.");
            case "sort" -> document("Sortable fields, each 1 (ascending) or -1 (descending), such as {\"total\": -1}.");
            case "pipeline" ->
                object(
                        "type", "array",
                        "description", "The aggregation stages, in order.",
                        "items", document("One stage, such as {\"$match\": {...}}."));
            case "limit" ->
                typed(
                        "integer",
                        "The most rows to return. Default " + pages.defaultRows() + ", at most " + pages.maxRows()
                                + ".");
            case "skip" -> typed("integer", "Rows to pass over: the nextSkip of the previous page. Default 0.");
            default -> throw new IllegalArgumentException("No schema for " + argument);
        };
    }

    private static Map<String, Object> typed(String type, String description) {
        return object("type", type, "description", description);
    }

    /** Some clients let a model put no key into an object whose schema does not say that it is open. */
    private static Map<String, Object> document(String description) {
        return object("type", "object", "description", description, "additionalProperties", true);
    }
}

package dev.porthole.policy;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Namespace;
import dev.porthole.command.Refusal;
import dev.porthole.scope.RequiredFilter;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** The entry of one collection: in {@code databases}, or in a role, where it can only narrow that ceiling. */
final class CollectionReader {
    static final List<String> KEYS = List.of(
            "description",
            "allowedFields",
            "filterableFields",
            "sortableFields",
            "fieldTypes",
            "masks",
            "requiredFilter",
            "requireIndex");

    private static final String ONLY_NARROWS = " in \"databases\", and a role can only narrow.";

    private final Node node;
    private final @Nullable CollectionReader ceiling;
    private final Set<String> readable;
    private final Map<String, FieldType> types;
    private final RequiredFilter scope;
    private final CollectionRules rules;

    CollectionReader(
            Namespace namespace,
            Node node,
            @Nullable CollectionReader ceiling,
            BiConsumer<BsonDocument, Location> grammar) {
        this.node = node;
        this.ceiling = ceiling;
        node.allowKeys(KEYS);
        this.readable = readable(node, ceiling);
        this.types = types(node.get("fieldTypes"), ceiling == null ? Map.of() : ceiling.types);
        RequiredFilter own = ScopeReader.read(node.get("requiredFilter"), types, grammar);
        this.scope = ceiling == null ? own : inherited(ceiling.scope).and(own);
        this.rules = rules(namespace);
    }

    /** The collection's scope, held to the types that this role adds. */
    private RequiredFilter inherited(RequiredFilter ceilingScope) {
        Node declared = node.get("fieldTypes");
        String reason = "";
        try {
            if (ceilingScope.fits(types)) {
                return ceilingScope.alsoUnder(types, declared.at());
            }
        } catch (Refusal misfit) {
            reason = " " + misfit.reason();
        }
        declared.mistake("A type here contradicts the requiredFilter in \"databases\". Declare it there." + reason);
        return ceilingScope;
    }

    CollectionRules rules() {
        return rules;
    }

    /** Hidden scope keys too. */
    Map<String, FieldType> declaredTypes() {
        return types;
    }

    /** A type for a path that nothing uses is a misspelling. A role's scope counts, so this waits for the roles. */
    void checkTypesAreUsed(Set<String> scopeKeys) {
        node.get("fieldTypes").members().forEach((path, type) -> {
            Set<String> exposed = ceiling == null ? readable : ceiling.readable;
            if (!exposed.isEmpty()
                    && !FieldPaths.covered(exposed, path)
                    && !scopeKeys.contains(path)
                    // Its type says whether rows may rank by it.
                    && !path.equals(Bson.ID)
                    && PolicyPaths.childIn(exposed, path) == null) {
                Set<String> used = new LinkedHashSet<>(exposed);
                used.addAll(scopeKeys);
                type.mistake(
                        "This field is in neither allowedFields nor a requiredFilter." + Names.suggest(path, used));
            }
        });
    }

    private CollectionRules rules(Namespace namespace) {
        CollectionRules limit = ceiling == null ? null : ceiling.rules;
        Map<String, Mask> inherited = new LinkedHashMap<>(limit == null ? Map.of() : limit.masks());
        inherited.keySet().removeIf(path -> !FieldPaths.covered(readable, path));
        Map<String, Node> declared = byPath(node.get("masks"));
        declared.entrySet().removeIf(mask -> !isReadable(mask.getKey(), mask.getValue()));
        declared.forEach(this::requireSpacesAreMeant);
        Map<String, Mask> masks = MaskReader.read(declared, inherited);

        Map<String, FieldType> shown = new LinkedHashMap<>(types);
        shown.keySet().removeIf(path -> !FieldPaths.covered(readable, path) || isUnderMask(path, masks));

        boolean required = limit != null && limit.requireIndex();
        boolean requireIndex = node.get("requireIndex").truth(required);
        if (required && !requireIndex) {
            node.get("requireIndex").mistake("requireIndex is true" + ONLY_NARROWS);
        }
        String description = node.get("description").text();
        return new CollectionRules(
                namespace,
                PolicyPaths.outermost(readable),
                subset("filterableFields", limit == null ? null : limit.filterable(), masks),
                subset("sortableFields", limit == null ? null : limit.sortable(), masks),
                Collections.unmodifiableMap(shown),
                Collections.unmodifiableMap(masks),
                scope,
                types.get(Bson.ID) == FieldType.OBJECT_ID,
                requireIndex,
                description == null && limit != null ? limit.description() : description);
    }

    private static Set<String> readable(Node node, @Nullable CollectionReader ceiling) {
        Node list = ceiling == null ? node.require("allowedFields", "[\"name\"]") : node.get("allowedFields");
        if (ceiling != null && !list.isPresent()) {
            return ceiling.readable;
        }
        if (list.isEmptyList()) {
            list.mistake("List at least one field, or leave the collection out.");
        }
        Map<String, Node> paths = listed(list);
        if (ceiling != null && !ceiling.readable.isEmpty()) {
            paths.forEach((path, entry) -> {
                String masked = PolicyPaths.parentIn(ceiling.rules.masks().keySet(), path);
                if (!FieldPaths.covered(ceiling.readable, path)) {
                    entry.mistake(Names.quote(path) + " is not in allowedFields" + ONLY_NARROWS
                            + Names.suggest(path, ceiling.readable));
                } else if (masked != null) {
                    entry.mistake(Names.quote(masked) + " is masked" + ONLY_NARROWS + " List it whole, or not at all.");
                }
            });
        }
        return paths.keySet();
    }

    private static Map<String, FieldType> types(Node node, Map<String, FieldType> inherited) {
        Map<String, FieldType> types = new LinkedHashMap<>(inherited);
        byPath(node).forEach((path, entry) -> {
            String label = entry.text();
            if (label == null) {
                return;
            }
            try {
                FieldType type = FieldType.named(label, entry.at());
                FieldType before = types.putIfAbsent(path, type);
                if (before != null && before != type) {
                    entry.mistake("This field has the type " + before.label() + " in \"databases\".");
                }
            } catch (Refusal unknown) {
                entry.mistake(unknown.reason());
            }
        });
        return types;
    }

    private List<String> subset(String key, @Nullable List<String> limit, Map<String, Mask> masks) {
        Node list = node.get(key);
        Map<String, Node> declared = listed(list);
        declared.forEach((path, entry) -> {
            if (isReadable(path, entry) && limit != null && !FieldPaths.covered(limit, path)) {
                entry.mistake(Names.quote(path) + " is not in " + key + ONLY_NARROWS);
            }
        });
        Set<String> paths =
                limit == null || list.isPresent() ? declared.keySet() : PolicyPaths.intersection(limit, readable);
        paths.removeIf(path -> isUnderMask(path, masks));
        return List.copyOf(paths);
    }

    /** Beneath a readable parent, a mask with a stray space would name no field, and hide nothing. */
    private void requireSpacesAreMeant(String path, Node mask) {
        if (Stream.of(path.split("\\.", -1)).anyMatch(part -> !part.equals(part.strip())) && !readable.contains(path)) {
            mask.mistake(Names.quote(path)
                    + " has a part that starts or ends with a space. Remove it or, if the field's name has it,"
                    + " list that very path in allowedFields too.");
        }
    }

    /** A caller never sees what lies beneath a masked path, so not even its name is shown. */
    private static boolean isUnderMask(String path, Map<String, Mask> masks) {
        return PolicyPaths.parentIn(masks.keySet(), path) != null;
    }

    private boolean isReadable(String path, Node entry) {
        // With no allowedFields there is a mistake already, and one for each path would only bury it.
        if (readable.isEmpty() || FieldPaths.covered(readable, path)) {
            return true;
        }
        String child = PolicyPaths.childIn(readable, path);
        entry.mistake(
                child == null
                        ? Names.quote(path) + " is not in allowedFields." + Names.suggest(path, readable)
                        : "Only a part of " + Names.quote(path) + " is in allowedFields. Name that part, such as "
                                + Names.quote(child) + ".");
        return false;
    }

    private static Map<String, Node> listed(Node list) {
        Map<String, Node> paths = new LinkedHashMap<>();
        for (Node entry : list.elements()) {
            String text = entry.text();
            if (text != null && isPath(text, entry)) {
                paths.putIfAbsent(text, entry);
            }
        }
        return paths;
    }

    private static Map<String, Node> byPath(Node object) {
        Map<String, Node> paths = new LinkedHashMap<>();
        object.members().forEach((key, entry) -> {
            if (isPath(key, entry)) {
                paths.put(key, entry);
            }
        });
        return paths;
    }

    private static boolean isPath(String path, Node entry) {
        String fault = PolicyPaths.fault(path);
        if (fault != null) {
            entry.mistake(Names.quote(path) + " is not a field path. " + fault);
            return false;
        }
        return entry.bson(path) != null;
    }
}

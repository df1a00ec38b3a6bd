package dev.porthole.policy;

import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Namespace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** Reads a whole policy file, and goes on after a mistake so as to report them all. */
final class PolicyReader {
    static final List<String> KEYS = List.of("$schema", "version", "databases", "roles");
    static final List<String> DATABASE_KEYS = List.of("collections");
    static final List<String> ROLE_KEYS = List.of("name", "description", "when", "limits", "databases");
    static final List<String> LIMIT_KEYS = List.of("callsPerMinute", "rowsPerHour");

    private static final int MAX_ROLE_NAME = 64;
    private static final long MAX_LIMIT = 1_000_000_000;

    private final Set<String> allowedDatabases;
    private final BiConsumer<BsonDocument, Location> grammar;
    private final Map<Namespace, CollectionReader> ceiling = new LinkedHashMap<>();
    /** For each collection, its entry in {@code databases} and those in roles. */
    private final Map<Namespace, List<CollectionReader>> entries = new LinkedHashMap<>();

    PolicyReader(Set<String> allowedDatabases, BiConsumer<BsonDocument, Location> grammar) {
        this.allowedDatabases = allowedDatabases;
        this.grammar = grammar;
    }

    Policy read(byte[] file, String hash) {
        Node root = Node.root(file);
        root.allowKeys(KEYS);
        root.get("$schema").text();
        Node version = root.require("version", "1");
        if (!(version.value() instanceof Number number && number.doubleValue() == 1)) {
            version.expected("the number 1");
        }
        Role everyone = Role.everyone(readCeiling(root.require("databases", "{\"shop\": {\"collections\": {}}}")));
        List<Role> roles = readRoles(root.get("roles"), everyone);
        Map<Namespace, Map<String, FieldType>> types = checkTypes();
        if (!root.allMistakes().isEmpty()) {
            throw new PolicyException(root.allMistakes());
        }
        return new Policy(hash, everyone, roles, types);
    }

    private Map<Namespace, CollectionRules> readCeiling(Node databases) {
        databases.members().forEach((name, database) -> {
            if (!allowedDatabases.contains(name)) {
                database.mistake(
                        "This database is not in MONGODB_ALLOWED_DATABASES." + Names.suggest(name, allowedDatabases));
            }
        });
        Map<Namespace, CollectionRules> rules = new LinkedHashMap<>();
        forEachCollection(databases, (namespace, node) -> {
            String name = namespace.collection();
            if (name.isEmpty() || name.indexOf(0) >= 0 || name.contains("$")) {
                node.mistake("The name of a collection cannot be empty, or hold \"$\" or the NUL character.");
            }
            CollectionReader entry = entry(namespace, node, null);
            ceiling.put(namespace, entry);
            rules.put(namespace, entry.rules());
        });
        return Collections.unmodifiableMap(rules);
    }

    private List<Role> readRoles(Node list, Role everyone) {
        if (list.isEmptyList()) {
            list.mistake("List at least one role. To give every caller all of \"databases\", leave \"roles\" out.");
        }
        List<Role> roles = new ArrayList<>();
        Set<String> names = new HashSet<>();
        List<When> earlier = new ArrayList<>();
        for (Node node : list.elements()) {
            node.allowKeys(ROLE_KEYS);
            node.get("description").text();
            String name = roleName(node.require("name", "\"support\""), names);
            When when = when(node.require("when", "{\"groups\": \"support\"}, or {} for every caller"), earlier);
            Node limits = node.get("limits");
            limits.allowKeys(LIMIT_KEYS);
            Node databases = node.get("databases");
            roles.add(new Role(
                    name,
                    when,
                    databases.isPresent() ? narrowed(databases) : everyone.collections(),
                    limit(limits.get("callsPerMinute")),
                    limit(limits.get("rowsPerHour"))));
        }
        return roles;
    }

    private static @Nullable String roleName(Node node, Set<String> taken) {
        String name = node.text();
        if (name == null) {
            return null;
        }
        if (name.isBlank() || name.length() > MAX_ROLE_NAME || name.chars().anyMatch(Character::isISOControl)) {
            node.mistake("The name of a role is one line of 1 to " + MAX_ROLE_NAME + " characters.");
        } else if (!taken.add(name)) {
            node.mistake("Another role has the name " + Names.quote(name) + ".");
        }
        return name;
    }

    /** A narrow role placed after a wider one would leave its callers with more than its author meant. */
    private static When when(Node node, List<When> earlier) {
        int before = node.allMistakes().size();
        When when = When.read(node);
        if (node.isPresent() && node.allMistakes().size() == before) {
            if (earlier.stream().anyMatch(when::implies)) {
                node.mistake("No caller can get this role: an earlier one matches them all. Move this one up.");
            }
            earlier.add(when);
        }
        return when;
    }

    private static OptionalLong limit(Node node) {
        if (node.value() instanceof Number number
                && number.doubleValue() == Math.rint(number.doubleValue())
                && number.doubleValue() >= 1
                && number.doubleValue() <= MAX_LIMIT) {
            return OptionalLong.of(number.longValue());
        }
        node.expected("a whole number from 1 to " + MAX_LIMIT);
        return OptionalLong.empty();
    }

    private Map<Namespace, CollectionRules> narrowed(Node databases) {
        Map<Namespace, CollectionRules> rules = new LinkedHashMap<>();
        forEachCollection(databases, (namespace, node) -> {
            CollectionReader limit = ceiling.get(namespace);
            if (limit == null) {
                List<String> declared =
                        ceiling.keySet().stream().map(Namespace::toString).toList();
                node.mistake("This collection is not in \"databases\", and a role can only narrow."
                        + Names.suggest(namespace.toString(), declared));
            } else {
                rules.put(namespace, entry(namespace, node, limit).rules());
            }
        });
        return Collections.unmodifiableMap(rules);
    }

    private CollectionReader entry(Namespace namespace, Node node, @Nullable CollectionReader limit) {
        CollectionReader entry = new CollectionReader(namespace, node, limit, grammar);
        entries.computeIfAbsent(namespace, _ -> new ArrayList<>()).add(entry);
        return entry;
    }

    private static void forEachCollection(Node databases, BiConsumer<Namespace, Node> action) {
        databases.members().forEach((name, database) -> {
            database.allowKeys(DATABASE_KEYS);
            database.require("collections", "{\"orders\": {…}}")
                    .members()
                    .forEach((collection, node) -> action.accept(new Namespace(name, collection), node));
        });
    }

    private Map<Namespace, Map<String, FieldType>> checkTypes() {
        Map<Namespace, Map<String, FieldType>> declared = new HashMap<>();
        entries.forEach((namespace, all) -> {
            Set<String> scopeKeys = new HashSet<>();
            Map<String, FieldType> types = new LinkedHashMap<>();
            for (CollectionReader entry : all) {
                entry.rules().scope().conditions().forEach(condition -> scopeKeys.add(condition.path()));
                types.putAll(entry.declaredTypes());
            }
            all.forEach(entry -> entry.checkTypesAreUsed(scopeKeys));
            declared.put(namespace, Collections.unmodifiableMap(types));
        });
        return declared;
    }
}

package dev.porthole.cli.authoring;

import dev.porthole.ejson.ExtendedJsonWriter;
import dev.porthole.ejson.Json;
import dev.porthole.policy.CollectionRules;
import dev.porthole.policy.Mask;
import dev.porthole.policy.Policy;
import dev.porthole.policy.Role;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.bson.BsonDocument;
import org.jspecify.annotations.Nullable;

/** Who sees what, for a reviewer. It shows the scopes, so it is not for callers. */
public final class AccessTable {
    private static final int FIELDS_WIDTH = 56;

    private AccessTable() {}

    /** One entry for each role. */
    public static List<Object> toJson(Policy policy) {
        List<Object> roles = new ArrayList<>();
        for (Role role : policy.roles()) {
            Map<String, @Nullable Object> entry = new LinkedHashMap<>();
            entry.put("role", role.name());
            entry.put("when", role.audience());
            role.callsPerMinute().ifPresent(limit -> entry.put("callsPerMinute", limit));
            role.rowsPerHour().ifPresent(limit -> entry.put("rowsPerHour", limit));
            entry.put(
                    "collections",
                    role.collections().values().stream()
                            .map(AccessTable::toJson)
                            .toList());
            roles.add(entry);
        }
        return roles;
    }

    private static Map<String, @Nullable Object> toJson(CollectionRules rules) {
        Map<String, String> masks = new LinkedHashMap<>();
        rules.masks().forEach((path, mask) -> masks.put(path, label(mask)));
        Map<String, @Nullable Object> entry = new LinkedHashMap<>();
        entry.put("database", rules.namespace().database());
        entry.put("collection", rules.namespace().collection());
        entry.put("allowedFields", rules.readable());
        entry.put("filterableFields", rules.filterable());
        entry.put("sortableFields", rules.sortable());
        entry.put("masks", masks);
        entry.put(
                "requiredFilter",
                Json.parse(ExtendedJsonWriter.toJson(rules.scope().written())));
        entry.put("requireIndex", rules.requireIndex());
        return entry;
    }

    /** One table for each role. */
    public static String toText(Policy policy) {
        StringBuilder text = new StringBuilder();
        for (Role role : policy.roles()) {
            text.append(role.name() == null ? "Every caller" : "Role " + role.name() + " (" + role.audience() + ")");
            role.callsPerMinute().ifPresent(limit -> text.append(", " + limit + " calls a minute"));
            role.rowsPerHour().ifPresent(limit -> text.append(", " + limit + " rows an hour"));
            text.append(role.collections().isEmpty() ? ": nothing\n" : ":\n" + table(role))
                    .append('\n');
        }
        return text.toString();
    }

    private static String table(Role role) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("COLLECTION", "FIELDS", "DOCUMENTS")));
        for (CollectionRules rules : role.collections().values()) {
            List<String> fields = wrap(fields(rules));
            List<String> clauses = clauses(rules.scope().written());
            for (int line = 0; line < Math.max(fields.size(), clauses.size()); line++) {
                rows.add(List.of(
                        line == 0 ? rules.namespace().toString() : "",
                        line < fields.size() ? fields.get(line) : "",
                        line < clauses.size() ? clauses.get(line) : ""));
            }
        }
        String format = "  %-" + width(rows, 0) + "s  %-" + width(rows, 1) + "s  %s";
        StringBuilder table = new StringBuilder();
        rows.forEach(row ->
                table.append(format.formatted(row.toArray()).stripTrailing()).append('\n'));
        return table.toString();
    }

    private static int width(List<List<String>> rows, int column) {
        return rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(1);
    }

    private static List<String> fields(CollectionRules rules) {
        Map<String, String> fields = new LinkedHashMap<>();
        rules.readable().forEach(path -> fields.put(path, path));
        rules.masks().forEach((path, mask) -> fields.put(path, path + " (mask: " + label(mask) + ")"));
        return List.copyOf(fields.values());
    }

    /** The tests that must all hold, one on a line. */
    private static List<String> clauses(BsonDocument scope) {
        List<String> clauses = new ArrayList<>();
        scope.forEach((key, value) -> {
            if (key.equals("$and")) {
                value.asArray().forEach(part -> clauses.addAll(clauses(part.asDocument())));
            } else {
                clauses.add(ExtendedJsonWriter.toJson(new BsonDocument(key, value)));
            }
        });
        return clauses.isEmpty() ? List.of("all") : clauses;
    }

    private static List<String> wrap(List<String> items) {
        List<String> lines = new ArrayList<>();
        String line = null;
        for (String item : items) {
            if (line != null && line.length() + item.length() > FIELDS_WIDTH) {
                lines.add(line + ",");
                line = null;
            }
            line = line == null ? item : line + ", " + item;
        }
        lines.add(Objects.requireNonNullElse(line, ""));
        return lines;
    }

    /** A policy spells each mask as its type is named. */
    private static String label(Mask mask) {
        String name = mask.getClass().getSimpleName();
        return Character.toLowerCase(name.charAt(0)) + name.substring(1);
    }
}

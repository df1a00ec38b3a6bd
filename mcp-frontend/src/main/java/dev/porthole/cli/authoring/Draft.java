package dev.porthole.cli.authoring;

import dev.porthole.command.FieldType;
import dev.porthole.command.Namespace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** A first policy, from a sample of each collection, with notes on what it leaves out and what it still needs. */
public final class Draft {
    private final Database database;
    private final Map<String, Object> databases = new LinkedHashMap<>();
    private final Set<Finding> findings = new LinkedHashSet<>();
    private int collections;

    public Draft(Database database, Collection<String> names, Consumer<String> progress) {
        this.database = database;
        Account.review(database.privileges(), new Findings(findings, "account"));
        for (String name : names) {
            databases.put(name, Map.of("collections", draftDatabase(name, progress)));
        }
    }

    public Map<String, Object> policy() {
        Map<String, Object> policy = new LinkedHashMap<>();
        policy.put("version", 1);
        policy.put("databases", databases);
        return policy;
    }

    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    public int collections() {
        return collections;
    }

    private Map<String, Object> draftDatabase(String name, Consumer<String> progress) {
        Map<String, Boolean> views =
                new LinkedHashMap<>(database.collections(name).orElse(Map.of()));
        views.keySet().removeIf(collection -> collection.startsWith("system.") || collection.contains("$"));
        if (views.isEmpty()) {
            new Findings(findings, name)
                    .warning("no-collections", null, "This database has no collection that the account can list.");
        }
        Map<String, Object> entries = new LinkedHashMap<>();
        int done = 0;
        for (String collection : views.keySet()) {
            Namespace namespace = new Namespace(name, collection);
            progress.accept("Sampling " + namespace + " (" + ++done + " of " + views.size() + ")");
            draftCollection(namespace).ifPresent(entry -> entries.put(collection, entry));
        }
        collections += entries.size();
        return entries;
    }

    private Optional<Map<String, Object>> draftCollection(Namespace namespace) {
        Findings notes = new Findings(findings, namespace);
        SampledField sample = database.sample(namespace).orElse(null);
        if (sample == null) {
            notes.warning("unreadable", null, "Left out: the account cannot read it, or sampling timed out.");
            return Optional.empty();
        }
        Map<String, SampledField> allowed = new LinkedHashMap<>();
        choose(sample, "", allowed, notes);
        if (allowed.isEmpty()) {
            notes.note("empty", null, "Left out: it has no documents, or no field to expose.");
            return Optional.empty();
        }
        ScopeHints.report(sample, Set.of(), "", notes);

        Indexes indexes = database.indexes(namespace).orElse(new Indexes(List.of()));
        List<String> filterable = new ArrayList<>();
        List<String> sortable = new ArrayList<>();
        Map<String, String> types = new LinkedHashMap<>();
        allowed.forEach((path, field) -> {
            if (indexes.filter(path, allowed::containsKey)) {
                filterable.add(path);
            }
            if (indexes.sort(path, allowed::containsKey)) {
                sortable.add(path);
            }
            FieldType type = field.type();
            if (type != null) {
                types.put(path, type.label());
            }
        });
        if (filterable.stream().allMatch("_id"::equals)) {
            notes.note("no-index", null, "No index on its fields was found. Add to filterableFields what agents need.");
        }
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("allowedFields", List.copyOf(allowed.keySet()));
        entry.put("filterableFields", filterable);
        entry.put("sortableFields", sortable);
        entry.put("fieldTypes", types);
        return Optional.of(entry);
    }

    /** Lists leaves only, so that a field which is added to an object later stays hidden. */
    private static void choose(SampledField parent, String prefix, Map<String, SampledField> allowed, Findings notes) {
        parent.children().forEach((name, field) -> {
            String path = prefix + name;
            Sensitive named = Sensitive.byName(name);
            Sensitive valued = field.sensitiveValues();
            if (named != null) {
                notes.note(
                        "sensitive", path, "Left out: its name suggests " + named.label() + "." + named.maskAdvice());
            } else if (valued != null) {
                notes.note(
                        "sensitive",
                        path,
                        "Left out: some values look like " + valued.label() + "." + valued.maskAdvice());
            } else if (field.isKeyedByData()) {
                notes.note("keys-are-data", path, "Left out: its keys look like data. Listing it exposes all of it.");
            } else if (field.objects() > 0) {
                choose(field, path + ".", allowed, notes);
            } else if (field.types().contains(FieldType.BINARY) && !path.equals("_id")) {
                notes.note("binary", path, "Left out: it holds binary data.");
            } else if (field.holdsValues()) {
                allowed.put(path, field);
            } else {
                notes.note("empty", path, "Left out: it is null or empty in the whole sample.");
            }
        });
        if (parent.withheld() > 0) {
            notes.note(
                    "keys-are-data",
                    prefix.isEmpty() ? null : prefix.substring(0, prefix.length() - 1),
                    "Left out, unnamed: " + parent.withheld() + " of its keys, which are rare or look like data.");
        }
    }
}

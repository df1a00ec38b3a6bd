package dev.porthole.tools;

import static dev.porthole.tools.JsonTrees.object;

import dev.porthole.command.Namespace;
import dev.porthole.policy.CollectionRules;
import dev.porthole.policy.Mask;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a caller is told of a collection. Of its scope, that is only whether there is one. */
public final class Catalogue {
    private Catalogue() {}

    public static Map<String, Object> name(Namespace namespace) {
        return object("database", namespace.database(), "collection", namespace.collection());
    }

    public static Map<String, Object> fields(CollectionRules rules) {
        Map<String, Object> entry = name(rules.namespace());
        entry.putAll(object(
                "readableFields", rules.readable(),
                "filterableFields", rules.filterable(),
                "sortableFields", rules.sortable(),
                "scoped", !rules.scope().isEmpty()));
        return entry;
    }

    static Map<String, Object> details(CollectionRules rules) {
        Map<String, Object> entry = fields(rules);
        entry.putAll(object(
                "description", rules.description(),
                "fieldTypes", labels(rules.fieldTypes(), type -> type.label()),
                "masks", labels(rules.masks(), Catalogue::effect),
                "requireIndex", rules.requireIndex() ? true : null));
        return entry;
    }

    private static <T> @Nullable Map<String, Object> labels(Map<String, T> byPath, Function<T, String> label) {
        Map<String, Object> labels = object();
        byPath.forEach((path, value) -> labels.put(path, label.apply(value)));
        return labels.isEmpty() ? null : labels;
    }

    private static String effect(Mask mask) {
        if (mask instanceof Mask.LastFour) {
            return "a string: **** and the last four characters";
        }
        if (mask instanceof Mask.EmailDomain) {
            return "a string: the domain of the e-mail address";
        }
        return mask instanceof Mask.Year ? "a number: the year of the date" : "a constant";
    }
}

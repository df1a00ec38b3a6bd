package dev.porthole.cli.authoring;

import dev.porthole.command.FieldPaths;
import dev.porthole.command.Names;
import dev.porthole.command.Namespace;
import dev.porthole.policy.CollectionRules;
import dev.porthole.policy.Policy;
import dev.porthole.policy.Role;
import dev.porthole.scope.Scope.Condition;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.bson.BsonBoolean;

/** Finds what is valid in a policy, yet unlikely to be what its author meant. Errors come first. */
public final class Review {
    private Review() {}

    /** What the file alone shows. */
    public static List<Finding> offline(Policy policy) {
        Set<Finding> all = new LinkedHashSet<>();
        for (Role role : policy.roles()) {
            role.collections().forEach((namespace, rules) -> {
                for (Condition condition : rules.scope().conditions()) {
                    if (requiresFalse(condition) && FieldNames.isSoftDeleteKey(condition.path())) {
                        new Findings(all, namespace)
                                .warning(
                                        "false-trap",
                                        condition.path(),
                                        "false also hides any document that lacks this field. Write {\"$ne\": true}.");
                    }
                }
            });
        }
        return withSensitiveNames(policy, all);
    }

    public static List<Finding> live(Policy policy, Database database, Consumer<String> progress) {
        Set<Finding> all = new LinkedHashSet<>();
        Account.review(database.privileges(), new Findings(all, "account"));
        Map<String, Optional<Map<String, Boolean>>> listings = new HashMap<>();
        Set<Namespace> namespaces = policy.ceiling().collections().keySet();
        int done = 0;
        for (Namespace namespace : namespaces) {
            progress.accept("Checking " + namespace + " (" + ++done + " of " + namespaces.size() + ")");
            Findings findings = new Findings(all, namespace);
            Map<String, Boolean> views = listings.computeIfAbsent(namespace.database(), database::collections)
                    .orElse(null);
            if (views != null && !views.containsKey(namespace.collection())) {
                findings.error(
                        "missing-collection",
                        null,
                        "This collection does not exist, or the account cannot see it."
                                + Names.suggest(namespace.collection(), views.keySet()));
                continue;
            }
            boolean view = views != null && views.getOrDefault(namespace.collection(), false);
            database.sample(namespace)
                    .ifPresentOrElse(
                            sample -> new CollectionReview(policy, namespace, database, sample, findings).run(view),
                            () -> findings.error(
                                    "unreadable",
                                    null,
                                    "The account cannot read this collection, or sampling timed out."));
        }
        return withSensitiveNames(policy, all);
    }

    static boolean requiresFalse(Condition condition) {
        return condition.operator().equals("$eq") && BsonBoolean.FALSE.equals(condition.value());
    }

    static boolean showsUnmasked(CollectionRules rules, String path) {
        return FieldPaths.covered(rules.readable(), path)
                && !FieldPaths.covered(rules.masks().keySet(), path);
    }

    private static List<Finding> withSensitiveNames(Policy policy, Set<Finding> all) {
        for (Role role : policy.roles()) {
            role.collections().forEach((namespace, rules) -> {
                for (String path : rules.readable()) {
                    Sensitive kind = Sensitive.byName(path);
                    if (kind != null && showsUnmasked(rules, path)) {
                        reportSensitive(path, kind, new Findings(all, namespace));
                    }
                }
            });
        }
        return all.stream().sorted(Comparator.comparing(Finding::severity)).toList();
    }

    static void reportSensitive(String path, Sensitive kind, Findings findings) {
        findings.note("sensitive", path, "This may hold " + kind.label() + ", and is readable." + kind.maskAdvice());
    }
}

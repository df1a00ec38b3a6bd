package dev.porthole.cli.authoring;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.porthole.cli.authoring.Finding.Severity;
import dev.porthole.command.FieldPaths;
import dev.porthole.command.FieldType;
import dev.porthole.command.Names;
import dev.porthole.command.Namespace;
import dev.porthole.policy.CollectionRules;
import dev.porthole.policy.Mask;
import dev.porthole.policy.Policy;
import dev.porthole.policy.Role;
import dev.porthole.scope.Scope.Condition;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Holds each role's view of one collection against its data. What a sample lacks is looked for in all of it. */
final class CollectionReview {
    private static final Set<FieldType> UNTYPED_CLAIM = EnumSet.of(
            FieldType.STRING,
            FieldType.INT,
            FieldType.LONG,
            FieldType.DOUBLE,
            FieldType.DECIMAL,
            FieldType.OBJECT_ID,
            FieldType.UUID);

    /** In a range or a negation, a claim in text is also read as what it spells. */
    private static final Set<FieldType> SPELLED = EnumSet.of(FieldType.DATE, FieldType.BOOL);

    private final Policy policy;
    private final Namespace namespace;
    private final Database database;
    private final SampledField sample;
    private final Map<String, SampledField> fields;
    private final Map<String, FieldType> declaredTypes;
    private final Findings findings;
    private final Map<BsonDocument, Optional<Boolean>> searches = new HashMap<>();

    CollectionReview(Policy policy, Namespace namespace, Database database, SampledField sample, Findings findings) {
        this.policy = policy;
        this.namespace = namespace;
        this.database = database;
        this.sample = sample;
        this.fields = sample.byPath();
        this.declaredTypes = policy.declaredTypes(namespace);
        this.findings = findings;
    }

    void run(boolean view) {
        Indexes indexes = view ? null : database.indexes(namespace).orElse(null);
        if (indexes == null && !view) {
            findings.warning(
                    "cannot-list-indexes",
                    null,
                    "The account cannot list its indexes. Porthole learns of them from plans, which takes more round trips and misses partial ones. Grant listIndexes, which the \"read\" role has.");
        }
        if (sample.objects() == 0) {
            findings.warning("empty", null, "This collection has no documents, so its fields were not checked.");
            return;
        }
        declaredTypes.forEach(this::checkType);
        CollectionRules ceiling = policy.ceiling().collections().get(namespace);
        if (ceiling != null) {
            checkFields(ceiling);
            ceiling.scope().conditions().forEach(this::checkCondition);
        }
        for (Role role : policy.roles()) {
            CollectionRules rules = role.collections().get(namespace);
            if (rules != null) {
                checkFields(rules);
                checkScope(rules, role.name() == null ? "" : " to the role " + Names.quote(role.name()));
                checkExposure(rules);
                if (indexes != null) {
                    checkIndexes(rules, indexes);
                }
            }
        }
    }

    private void checkFields(CollectionRules rules) {
        Stream.of(
                        rules.readable(),
                        rules.filterable(),
                        rules.sortable(),
                        rules.masks().keySet(),
                        rules.fieldTypes().keySet())
                .flatMap(paths -> paths.stream())
                .forEach(path -> checkExists(
                        path, "missing-field", rules.masks().containsKey(path) ? ", so its mask hides nothing." : "."));
    }

    /** Declaring a field's type is how an author says that it is meant, though no document has it yet. */
    private boolean checkExists(String path, String code, String consequence) {
        Optional<Boolean> found =
                fields.containsKey(path) ? Optional.of(true) : search(path, "$exists", BsonBoolean.TRUE);
        String nearest = found.orElse(false) ? "" : nearest(path);
        if (found.isEmpty()) {
            findings.add(
                    nearest.isEmpty() ? Severity.WARNING : Severity.ERROR,
                    code,
                    path,
                    "No sampled document has this field, and a search of the rest did not finish." + nearest);
        } else if (!found.get()) {
            boolean meant = declaredTypes.containsKey(path) && nearest.isEmpty();
            findings.add(
                    meant ? Severity.WARNING : Severity.ERROR,
                    code,
                    path,
                    "No document has this field" + consequence + nearest
                            + (meant || !nearest.isEmpty() ? "" : " If it is yet to come, declare it in fieldTypes."));
        }
        return found.orElse(false);
    }

    private String nearest(String path) {
        String nearest = Names.suggest(path, fields.keySet());
        if (!nearest.isEmpty() || !(FieldNames.isTenantKey(path) || FieldNames.isSoftDeleteKey(path))) {
            return nearest;
        }
        return fields.keySet().stream()
                .filter(FieldNames.isTenantKey(path) ? FieldNames::isTenantKey : FieldNames::isSoftDeleteKey)
                .findFirst()
                .map(other -> " Did you mean " + Names.quote(other) + "?")
                .orElse("");
    }

    private void checkType(String path, FieldType declared) {
        SampledField field = fields.get(path);
        if (field == null || field.types().isEmpty() || (declared == FieldType.ARRAY && field.holdsArrays())) {
            return;
        }
        Set<FieldType> others = EnumSet.copyOf(field.types());
        others.removeAll(storedAs(declared));
        if (!others.isEmpty()) {
            findings.add(
                    others.equals(field.types()) ? Severity.ERROR : Severity.WARNING,
                    "wrong-type",
                    path,
                    "fieldTypes says " + declared.label() + ", but the sample holds " + labels(field.types()) + ".");
        }
    }

    /** Drivers store a whole number in whichever type they like, and MongoDB compares them all exactly. */
    private static Set<FieldType> storedAs(FieldType declared) {
        return switch (declared) {
            case NUMBER -> SampledField.NUMBERS;
            case INT, LONG, DOUBLE, DECIMAL -> EnumSet.of(FieldType.INT, FieldType.LONG, declared);
            default -> EnumSet.of(declared);
        };
    }

    private void checkScope(CollectionRules rules, String audience) {
        boolean sound = true;
        for (Condition condition : rules.scope().conditions()) {
            sound &= checkCondition(condition);
        }
        boolean fixed = rules.scope().claims().isEmpty();
        if (sound
                && fixed
                && !rules.scope().isEmpty()
                && !search(rules.scope().bind(Map.of(), true)).orElse(true)) {
            findings.warning("empty-scope", null, "requiredFilter leaves no document visible" + audience + ".");
        }
        ScopeHints.report(sample, scopeKeys(rules), audience, findings);
    }

    private boolean checkCondition(Condition condition) {
        String path = condition.path();
        if (!checkExists(path, "missing-scope-key", ", so its test in requiredFilter hides nothing, or everything.")) {
            return false;
        }
        if (Review.requiresFalse(condition)
                && search(path, "$eq", BsonNull.VALUE).orElse(false)) {
            findings.add(
                    FieldNames.isSoftDeleteKey(path) ? Severity.ERROR : Severity.WARNING,
                    "false-trap",
                    path,
                    "Some documents lack this field or hold null, and false hides them too. Write {\"$ne\": true}.");
        }
        SampledField field = fields.get(path);
        FieldType compared = comparedType(condition);
        if (field == null || field.types().isEmpty() || (compared == null && condition.claim() == null)) {
            return true;
        }
        boolean numeric = compared == FieldType.NUMBER || SampledField.NUMBERS.contains(compared);
        Set<FieldType> matching = compared == null ? UNTYPED_CLAIM : numeric ? SampledField.NUMBERS : Set.of(compared);
        boolean isSpelled = compared == null
                && (!Set.of("$eq", "$in", "$all").contains(condition.operator()) || condition.negated());
        if (field.types().stream().anyMatch(type -> matching.contains(type) || (isSpelled && SPELLED.contains(type)))
                || hidesAnotherSpelling(condition, field)
                || (compared != null && isStoredAnywhere(path, numeric ? FieldType.NUMBER : compared))) {
            return true;
        }
        findings.error(
                "scope-type",
                path,
                "requiredFilter compares this field with "
                        + (compared == null ? "a claim of no type" : compared.label()) + ", but it holds "
                        + labels(field.types()) + ", so the test hides nothing, or everything.");
        return false;
    }

    private static boolean hidesAnotherSpelling(Condition condition, SampledField field) {
        return Set.of("$ne", "$nin").contains(condition.operator())
                && condition.spellings().stream()
                        .map(SampledField::typeOf)
                        .anyMatch(type -> type != null && !Collections.disjoint(storedAs(type), field.types()));
    }

    private boolean isStoredAnywhere(String path, FieldType type) {
        // $type cannot tell a UUID from other binary data.
        return type != FieldType.UUID
                && search(path, "$type", new BsonString(type.label())).orElse(false);
    }

    private static @Nullable FieldType comparedType(Condition condition) {
        BsonValue value = condition.value();
        return value == null ? condition.claimType() : SampledField.typeOf(value);
    }

    private void checkExposure(CollectionRules rules) {
        fields.forEach((path, field) -> {
            Sensitive named = field.objects() == 0 ? Sensitive.byName(path) : null;
            Sensitive kind = named == null ? field.sensitiveValues() : named;
            if (kind != null && Review.showsUnmasked(rules, path)) {
                Review.reportSensitive(path, kind, findings);
            }
            Mask mask = rules.masks().get(path);
            FieldType needed = mask instanceof Mask.Year ? FieldType.DATE : FieldType.STRING;
            if ((mask instanceof Mask.Year || mask instanceof Mask.EmailDomain)
                    && !field.types().isEmpty()
                    && !field.types().contains(needed)) {
                findings.warning(
                        "mask-type",
                        path,
                        "Its mask needs a " + needed.label() + ", but it holds " + labels(field.types())
                                + ", so callers see null.");
            }
        });
    }

    private void checkIndexes(CollectionRules rules, Indexes indexes) {
        Set<String> nameable = new LinkedHashSet<>(rules.filterable());
        nameable.addAll(scopeKeys(rules));
        for (String path : rules.filterable()) {
            if (!indexes.filter(path, key -> FieldPaths.covered(nameable, key)) && !indexes.reachInto(path)) {
                findings.warning(
                        "no-index",
                        path,
                        "This is filterable, but no index serves it, so a filter on it alone "
                                + (rules.requireIndex() ? "may be refused." : "scans every document in scope."));
            }
        }
    }

    private static Set<String> scopeKeys(CollectionRules rules) {
        return rules.scope().conditions().stream().map(Condition::path).collect(toSet());
    }

    private Optional<Boolean> search(String path, String operator, BsonValue operand) {
        return search(new BsonDocument(path, new BsonDocument(operator, operand)));
    }

    private Optional<Boolean> search(BsonDocument filter) {
        return searches.computeIfAbsent(filter, _ -> database.exists(namespace, filter));
    }

    private static String labels(Set<FieldType> types) {
        return types.stream().map(FieldType::label).collect(joining(" and "));
    }
}

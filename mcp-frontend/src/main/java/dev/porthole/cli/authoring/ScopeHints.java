package dev.porthole.cli.authoring;

import dev.porthole.command.FieldType;
import java.util.Map;
import java.util.Set;

/** Points out the fields that a scope would usually name. */
final class ScopeHints {
    private ScopeHints() {}

    /** Each of {@code scopeKeys} is in a scope already; {@code audience} is empty, or names a role. */
    static void report(SampledField sample, Set<String> scopeKeys, String audience, Findings findings) {
        report(sample, "", scopeKeys, audience, findings);
    }

    private static void report(
            SampledField parent, String prefix, Set<String> scopeKeys, String audience, Findings findings) {
        boolean hasTenant = scopeKeys.stream().anyMatch(FieldNames::isTenantKey);
        boolean hasSoftDelete = scopeKeys.stream().anyMatch(FieldNames::isSoftDeleteKey);
        for (Map.Entry<String, SampledField> child : parent.children().entrySet()) {
            String path = prefix + child.getKey();
            SampledField field = child.getValue();
            if (field.types().contains(FieldType.OBJECT)) {
                // A flag inside an array is about one element, not about the document.
                if (!field.holdsArrays()) {
                    report(field, path + ".", scopeKeys, audience, findings);
                }
            } else if (!hasTenant && FieldNames.isTenantKey(path)) {
                findings.warning(
                        "tenant-key",
                        path,
                        "This looks like a tenant key, and every tenant's documents are visible" + audience
                                + ". Add to requiredFilter: \"" + path
                                + "\": {\"$claim\": \"org\"}, or a fixed value.");
            } else if (!hasSoftDelete && FieldNames.isSoftDeleteKey(path)) {
                findings.warning(
                        "soft-delete-key",
                        path,
                        "This looks like a soft-delete key, and deleted documents are visible" + audience
                                + ". Add to requiredFilter: \"" + path + "\": " + notDeleted(field) + ".");
            }
        }
    }

    private static String notDeleted(SampledField field) {
        if (field.types().contains(FieldType.BOOL)) {
            return "{\"$ne\": true}";
        }
        return field.types().stream().anyMatch(SampledField.NUMBERS::contains) ? "{\"$in\": [0, null]}" : "null";
    }
}

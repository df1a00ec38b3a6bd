package dev.porthole.policy;

import dev.porthole.command.FieldType;
import dev.porthole.command.Namespace;
import dev.porthole.scope.Scope;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one role may do with one collection. A path covers everything beneath it.
 *
 * @param readable never empty, and no path lies beneath another
 * @param filterable each at or beneath a readable path, as are the sortable and masked paths
 * @param fieldTypes the stored types of readable paths
 * @param idIsObjectId whether the policy says so, be it readable or not
 * @param masks no path lies beneath another
 */
public record CollectionRules(
        Namespace namespace,
        List<String> readable,
        List<String> filterable,
        List<String> sortable,
        Map<String, FieldType> fieldTypes,
        Map<String, Mask> masks,
        Scope scope,
        boolean idIsObjectId,
        boolean requireIndex,
        @Nullable String description) {}

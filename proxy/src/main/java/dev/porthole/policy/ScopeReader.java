package dev.porthole.policy;

import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import dev.porthole.scope.RequiredFilter;
import java.util.Collections;
import java.util.Map;
import java.util.function.BiConsumer;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Reads a {@code requiredFilter}. */
final class ScopeReader {
    private ScopeReader() {}

    static RequiredFilter read(Node node, Map<String, FieldType> types, BiConsumer<BsonDocument, Location> grammar) {
        RequiredFilter scope = RequiredFilter.NONE;
        // Each clause is checked alone, so that a mistake in one does not hide those in the others.
        for (Map.Entry<String, Node> member : node.members().entrySet()) {
            BsonValue value = node.bson(
                    Collections.singletonMap(member.getKey(), member.getValue().value()));
            if (value instanceof BsonDocument written) {
                try {
                    RequiredFilter clause = RequiredFilter.read(written, types, node.at());
                    grammar.accept(clause.outline(), node.at());
                    scope = scope.and(clause);
                } catch (Refusal refusal) {
                    node.mistake(refusal.path(), refusal.reason());
                }
            } else if (value != null) {
                member.getValue().mistake("Expected a field or an operator here, as in {\"tenant\": \"acme\"}.");
            }
        }
        return scope;
    }
}

package dev.porthole.scope;

import dev.porthole.command.FieldType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** The documents of a collection that exist for a caller. */
public interface Scope {
    /**
     * One use of a field. {@code {a: 1}} has the operator {@code $eq}, and a field path in an expression has
     * {@code $expr}.
     *
     * @param value null where the value is a claim's, or there is none
     * @param claimType null also for a claim of no declared type
     * @param negated whether it stands beneath an odd number of {@code $not} and {@code $nor}
     */
    record Condition(
            String path,
            String operator,
            @Nullable BsonValue value,
            @Nullable String claim,
            @Nullable FieldType claimType,
            boolean negated) {
        /** The stored values that a negation takes its value to mean. */
        public List<BsonValue> spellings() {
            return value == null ? List.of() : Spellings.all(value);
        }
    }

    boolean isEmpty();

    /**
     * The filter to send, with each claim filled in as a literal. It must not be changed.
     *
     * @param collated false only where the collection is known to compare text by its bytes
     * @throws dev.porthole.command.Refusal if a claim is missing, null or ill-typed
     */
    BsonDocument bind(Map<String, ?> claims, boolean collated);

    /** The filter as the policy has it, with some text for each claim. The one to send fails only where this does. */
    BsonDocument outline();

    /** The filter as the policy has it, with its claims unfilled. For the operator, never for a caller. */
    BsonDocument written();

    /** For the operator, never for a caller. */
    List<Condition> conditions();

    /** The names of the claims that it needs. For the operator, never for a caller. */
    default Set<String> claims() {
        Set<String> names = new LinkedHashSet<>();
        collectClaims(written(), names);
        return names;
    }

    private static void collectClaims(BsonValue value, Set<String> names) {
        if (value instanceof BsonDocument document) {
            if (document.get("$claim") instanceof BsonString name) {
                names.add(name.getValue());
            }
            document.values().forEach(member -> collectClaims(member, names));
        } else if (value.isArray()) {
            value.asArray().forEach(element -> collectClaims(element, names));
        }
    }
}

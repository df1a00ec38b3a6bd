package dev.porthole.policy;

import dev.porthole.command.Namespace;
import dev.porthole.scope.ClaimName;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One view of the policy. Equal only to itself, so that it is a cheap key for what is derived from it. */
public final class Role {
    private final @Nullable String name;
    private final When when;
    private final Map<Namespace, CollectionRules> collections;
    private final OptionalLong callsPerMinute;
    private final OptionalLong rowsPerHour;

    Role(
            @Nullable String name,
            When when,
            Map<Namespace, CollectionRules> collections,
            OptionalLong callsPerMinute,
            OptionalLong rowsPerHour) {
        this.name = name;
        this.when = when;
        this.collections = collections;
        this.callsPerMinute = callsPerMinute;
        this.rowsPerHour = rowsPerHour;
    }

    static Role everyone(Map<Namespace, CollectionRules> collections) {
        return new Role(null, When.ALWAYS, collections, OptionalLong.empty(), OptionalLong.empty());
    }

    boolean matches(Map<String, ?> claims) {
        return when.matches(claims);
    }

    /** The claims that select it, and those that its scopes need. */
    Stream<ClaimName> testedClaims() {
        return Stream.concat(
                when.tests().stream().map(When.Test::claim),
                collections.values().stream()
                        .flatMap(rules -> rules.scope().claims().stream())
                        .map(ClaimName::new));
    }

    /** Which callers match, in words for the operator. */
    public String audience() {
        return when.toString();
    }

    /** Null for the one view of a policy that has no roles. */
    public @Nullable String name() {
        return name;
    }

    /** In the order of the file. */
    public Map<Namespace, CollectionRules> collections() {
        return collections;
    }

    public OptionalLong callsPerMinute() {
        return callsPerMinute;
    }

    public OptionalLong rowsPerHour() {
        return rowsPerHour;
    }
}

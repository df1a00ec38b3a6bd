package dev.porthole.policy;

import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Namespace;
import dev.porthole.scope.ClaimName;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.bson.BsonDocument;

/** A valid policy file. It never changes, so that a call can hold one as its snapshot. */
public final class Policy {
    /** Exposes nothing. */
    public static final Policy EMPTY = new Policy("none", Role.everyone(Map.of()), List.of(), Map.of());

    private final String hash;
    private final Role ceiling;
    private final List<Role> roles;
    private final List<ClaimName> testedClaims;
    private final Map<Namespace, Map<String, FieldType>> declaredTypes;

    Policy(String hash, Role ceiling, List<Role> roles, Map<Namespace, Map<String, FieldType>> declaredTypes) {
        this.hash = hash;
        this.ceiling = ceiling;
        this.roles = roles.isEmpty() ? List.of(ceiling) : List.copyOf(roles);
        this.testedClaims =
                this.roles.stream().flatMap(Role::testedClaims).distinct().toList();
        this.declaredTypes = declaredTypes;
    }

    /**
     * Reads a policy file.
     *
     * @param scopeCheck throws a {@code Refusal} for a filter outside the grammar
     * @throws PolicyException with every mistake in the file
     */
    public static Policy parse(
            byte[] file, Set<String> allowedDatabases, BiConsumer<BsonDocument, Location> scopeCheck) {
        return new PolicyReader(allowedDatabases, scopeCheck).read(file, sha256(file));
    }

    /** The databases that a file names, as far as it can be read, for checking it where no list of them is set. */
    public static Set<String> databasesNamedIn(byte[] file) {
        return Node.root(file).get("databases").members().keySet();
    }

    /** The SHA-256 of the file, in hexadecimal. */
    public String hash() {
        return hash;
    }

    /** In the order of the file. A policy without roles has one, which is nameless and matches every caller. */
    public List<Role> roles() {
        return roles;
    }

    /**
     * The first role that matches. There is none where a {@linkplain #claimLeftOut claim is left out}, since the caller
     * could pass over a narrow role and get a wider one.
     */
    public Optional<Role> roleFor(Map<String, ?> claims) {
        if (claimLeftOut(claims).isPresent()) {
            return Optional.empty();
        }
        for (Role role : roles) {
            if (role.matches(claims)) {
                return Optional.of(role);
            }
        }
        return Optional.empty();
    }

    /** A claim that this policy tests, and that the claims say is held elsewhere. Its name is for the operator. */
    public Optional<String> claimLeftOut(Map<String, ?> claims) {
        for (ClaimName claim : testedClaims) {
            if (claim.isLeftOutOf(claims)) {
                return Optional.of(claim.name());
            }
        }
        return Optional.empty();
    }

    /** What {@code databases} declares, before any role narrows it. For the operator, never for a caller. */
    public Role ceiling() {
        return ceiling;
    }

    /** Every {@code fieldTypes} entry of a collection, hidden scope keys too. For the operator, never for a caller. */
    public Map<String, FieldType> declaredTypes(Namespace namespace) {
        return declaredTypes.getOrDefault(namespace, Map.of());
    }

    private static String sha256(byte[] file) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(file));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}

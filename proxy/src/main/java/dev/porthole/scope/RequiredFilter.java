package dev.porthole.scope;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** The scope that a policy file declares. */
public final class RequiredFilter implements Scope {
    public static final RequiredFilter NONE = new RequiredFilter(List.of(), new BsonDocument(), List.of());

    private static final BsonValue ANY_CLAIM = Bson.text("claim");
    private static final Location ANYWHERE = Location.of("requiredFilter");

    /** One key of the filter. {@code fixed} is its bound form, where no claim has a part in that. */
    private record Clause(
            BsonDocument written,
            Map<String, FieldType> types,
            @Nullable BsonDocument fixed) {}

    private final List<Clause> clauses;
    private final BsonDocument written;
    private final List<Condition> conditions;
    private final @Nullable BsonDocument fixed;

    private RequiredFilter(List<Clause> clauses, BsonDocument written, List<Condition> conditions) {
        this.clauses = clauses;
        this.written = written;
        this.conditions = conditions;
        this.fixed = clauses.stream().allMatch(clause -> clause.fixed != null) ? write(Map.of(), false) : null;
    }

    /** Throws a Refusal for a misplaced claim, or a value that contradicts the types. */
    public static RequiredFilter read(BsonDocument written, Map<String, FieldType> types, Location at) {
        Set<Condition> conditions = new LinkedHashSet<>();
        Operands operands = new Operands(types, claim -> List.of(ANY_CLAIM), true, false, conditions::add);
        BsonDocument sample = new FilterWriter(operands).filter(written, "", Doubt.FAILS, at);
        Clause clause = new Clause(written, types, Bson.hasKey(written, Claim.KEY) ? null : sample);
        return new RequiredFilter(List.of(clause), written, List.copyOf(conditions));
    }

    public RequiredFilter and(RequiredFilter other) {
        if (isEmpty() || other.isEmpty()) {
            return isEmpty() ? other : this;
        }
        return new RequiredFilter(
                Stream.concat(clauses.stream(), other.clauses.stream()).toList(),
                Bson.all(List.of(written, other.written)),
                Stream.concat(conditions.stream(), other.conditions.stream()).toList());
    }

    /** Adds each clause once more under a role's types, where they differ. Both must hold, so a role only narrows. */
    public RequiredFilter alsoUnder(Map<String, FieldType> types, Location at) {
        List<Clause> all = new ArrayList<>(clauses);
        for (Clause clause : clauses) {
            RequiredFilter typed = read(clause.written, types, at);
            if (typed.conditions.stream()
                    .anyMatch(used -> !Objects.equals(
                            Operands.typeIn(types, used.path()), Operands.typeIn(clause.types, used.path())))) {
                all.addAll(typed.clauses);
            }
        }
        return new RequiredFilter(all, written, conditions);
    }

    /** Whether its values stay as they are under these types, which a role has added to. */
    public boolean fits(Map<String, FieldType> types) {
        return conditions.stream().allMatch(condition -> {
            BsonValue value = condition.value();
            Kind compared = value == null ? Kind.of(condition.claimType()) : Kind.of(value);
            Kind declared = Kind.of(types.get(condition.path()));
            return compared == null
                    || declared == null
                    || compared == declared
                    || Bson.text("").equals(value);
        });
    }

    @Override
    public boolean isEmpty() {
        return written.isEmpty();
    }

    @Override
    public BsonDocument bind(Map<String, ?> claims, boolean collated) {
        return fixed == null ? write(claims, collated) : fixed;
    }

    private BsonDocument write(Map<String, ?> claims, boolean collated) {
        List<BsonDocument> filters = new ArrayList<>(clauses.size());
        for (Clause clause : clauses) {
            Operands operands =
                    new Operands(clause.types, claim -> claim.values(claims), collated, false, condition -> {});
            filters.add(
                    clause.fixed == null
                            ? new FilterWriter(operands).filter(clause.written, "", Doubt.FAILS, ANYWHERE)
                            : clause.fixed);
        }
        return Bson.all(filters);
    }

    @Override
    public BsonDocument written() {
        return written;
    }

    @Override
    public BsonDocument outline() {
        return outline(written, false).asDocument();
    }

    private static BsonValue outline(BsonValue part, boolean takesList) {
        if (Claim.isClaim(part)) {
            return takesList ? Bson.list(ANY_CLAIM) : ANY_CLAIM;
        } else if (part instanceof BsonArray items) {
            return new BsonArray(
                    items.stream().map(item -> outline(item, takesList)).toList());
        } else if (part instanceof BsonDocument document) {
            BsonDocument outline = new BsonDocument();
            document.forEach((key, value) -> outline.put(
                    key,
                    outline(
                            value,
                            Set.of("$in", "$nin", "$all").contains(key) || ExpressionWriter.SETS.contains(key))));
            return outline;
        }
        return part;
    }

    @Override
    public List<Condition> conditions() {
        return conditions;
    }

    /** A scope must stay out of logs, also when the rules that hold it are printed. */
    @Override
    public String toString() {
        return isEmpty() ? "unscoped" : "scoped";
    }
}

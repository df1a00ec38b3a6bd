package dev.porthole.scope;

import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.scope.Scope.Condition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values in a scope: claims, and literals as {@code fieldTypes} has them.
 *
 * @param claimed gives the values of a claim
 * @param collated whether the collection may hold unlike texts to be equal
 * @param seen is told of each use of a field
 */
record Operands(
        Map<String, FieldType> types,
        Function<Claim, List<BsonValue>> claimed,
        boolean collated,
        Consumer<Condition> seen) {

    /**
     * @param path the field that the value is compared with, if it is one
     * @param list whether a claim may hold several values here
     */
    Operand read(BsonValue written, @Nullable String path, String operator, boolean list, Location at) {
        FieldType declared = path == null ? null : types.get(path);
        if (!Claim.isClaim(written)) {
            BsonValue value = Literals.fitted(Claim.without(written, at), declared, Range.named(operator) != null, at);
            note(path, operator, value, null);
            return new Operand(List.of(value), Kind.of(declared), false, false);
        }
        Claim claim = Claim.read(written.asDocument(), declared, list, at);
        note(path, operator, null, claim);
        return new Operand(claimed.apply(claim), Kind.of(claim.type()), true, collated && !claim.collated());
    }

    /** A claim, or else the literals of a list as one operand, followed by each claim among them. */
    List<Operand> readList(BsonValue written, @Nullable String path, String operator, Location at) {
        if (!(written instanceof BsonArray elements)) {
            return List.of(read(written, path, operator, true, at));
        }
        List<Operand> operands = new ArrayList<>();
        List<BsonValue> literals = new ArrayList<>();
        for (int i = 0; i < elements.size(); i++) {
            Operand element = read(elements.get(i), path, operator, true, at.index(i));
            if (element.isClaim()) {
                operands.add(element);
            } else {
                literals.addAll(element.values());
            }
        }
        if (!literals.isEmpty() || operands.isEmpty()) {
            operands.add(0, new Operand(literals, kindOf(path), false, false));
        }
        return operands;
    }

    @Nullable
    Kind kindOf(@Nullable String path) {
        return path == null ? null : Kind.of(types.get(path));
    }

    void note(@Nullable String path, String operator, @Nullable BsonValue value, @Nullable Claim claim) {
        if (path != null) {
            seen.accept(
                    claim == null
                            ? new Condition(path, operator, value, null, null)
                            : new Condition(path, operator, null, claim.name().name(), claim.type()));
        }
    }
}

package dev.porthole.scope;

import dev.porthole.command.FieldPaths;
import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.scope.Scope.Condition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values in a scope: claims, and literals as {@code fieldTypes} has them.
 *
 * @param claimed gives the values of a claim
 * @param collated whether the collection may hold unlike texts to be equal
 * @param negated whether the values stand beneath an odd number of {@code $not} and {@code $nor}
 * @param seen is told of each use of a field
 */
record Operands(
        Map<String, FieldType> types,
        Function<Claim, List<BsonValue>> claimed,
        boolean collated,
        boolean negated,
        Consumer<Condition> seen) {

    /**
     * @param path the field that the value is compared with, if it is one
     * @param list whether a claim may hold several values here
     */
    Operand read(BsonValue written, @Nullable String path, String operator, boolean list, Location at) {
        FieldType declared = typeOf(path);
        if (!Claim.isClaim(written)) {
            BsonValue value = fitted(Claim.without(written, at), path, Range.named(operator) != null, at);
            note(path, operator, value, null);
            // JSON has no date or id, so text for one is no value of its own.
            boolean standsAlone = value.equals(written) || value.isDateTime() || value.isObjectId() || value.isBinary();
            return new Operand(
                    List.of(value), standsAlone ? List.of() : List.of(written), Kind.of(declared), false, false);
        }
        Claim claim = Claim.read(written.asDocument(), declared, list, at);
        note(path, operator, null, claim);
        return new Operand(claimed.apply(claim), List.of(), Kind.of(claim.type()), true, collated && !claim.collated());
    }

    /** A claim, or else the literals of a list as one operand, followed by each claim among them. */
    List<Operand> readList(BsonValue written, @Nullable String path, String operator, Location at) {
        if (!(written instanceof BsonArray elements)) {
            return List.of(read(written, path, operator, true, at));
        }
        List<Operand> operands = new ArrayList<>();
        List<BsonValue> literals = new ArrayList<>();
        List<BsonValue> unconverted = new ArrayList<>();
        for (int i = 0; i < elements.size(); i++) {
            Operand element = read(elements.get(i), path, operator, true, at.index(i));
            if (element.isClaim()) {
                operands.add(element);
            } else {
                literals.addAll(element.values());
                unconverted.addAll(element.unconverted());
            }
        }
        if (!literals.isEmpty() || operands.isEmpty()) {
            operands.add(0, new Operand(literals, unconverted, kindOf(path), false, false));
        }
        return List.copyOf(operands);
    }

    /** A literal in the types of the field and of those beneath it. */
    BsonValue fitted(BsonValue literal, @Nullable String path, boolean isBound, Location at) {
        if (path != null && literal instanceof BsonArray elements) {
            return new BsonArray(elements.stream()
                    .map(element -> fitted(element, path, isBound, at))
                    .toList());
        }
        BsonValue value = Literals.fitted(literal, typeOf(path), isBound, at);
        if (path == null || !(value instanceof BsonDocument object)) {
            return value;
        }
        BsonDocument fitted = new BsonDocument();
        object.forEach((name, member) -> fitted.put(name, fitted(member, path + "." + name, isBound, at.key(name))));
        return fitted;
    }

    @Nullable
    FieldType typeOf(@Nullable String path) {
        return path == null ? null : typeIn(types, path);
    }

    /** An array position changes no type, since a type is that of the elements. */
    static @Nullable FieldType typeIn(Map<String, FieldType> types, String path) {
        return types.get(FieldPaths.hasPosition(path) ? path.replaceAll("\\.\\d+(?=\\.|$)", "") : path);
    }

    @Nullable
    Kind kindOf(@Nullable String path) {
        return Kind.of(typeOf(path));
    }

    Operands withoutBytes() {
        return new Operands(types, claimed, false, negated, seen);
    }

    /** For what stands beneath this key. */
    Operands under(String key) {
        return key.equals("$not") || key.equals("$nor") ? new Operands(types, claimed, collated, !negated, seen) : this;
    }

    void note(@Nullable String path, String operator, @Nullable BsonValue value, @Nullable Claim claim) {
        if (path != null) {
            seen.accept(
                    claim == null
                            ? new Condition(path, operator, value, null, null, negated)
                            : new Condition(path, operator, null, claim.name().name(), claim.type(), negated));
        }
    }
}

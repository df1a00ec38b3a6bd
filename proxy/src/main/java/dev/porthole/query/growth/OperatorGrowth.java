package dev.porthole.query.growth;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import dev.porthole.query.check.ExpressionGrammar.Nature;
import dev.porthole.query.check.ExpressionGrammar.Operator;
import dev.porthole.query.check.Shape;
import dev.porthole.query.growth.KnownTexts.Source;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.bson.BsonDocument;
import org.bson.BsonRegularExpression;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * What one call of an operator gives and costs, from the extents of its arguments. An operator that is not named here
 * reads all its arguments, and gives a scalar if the grammar says so, and otherwise anything some times their size.
 *
 * @param steps its work
 * @param builds whether the result takes new memory
 */
record OperatorGrowth(Extent result, double steps, boolean builds) {
    static final int STEPS_OF_A_CALL = 40;

    /** Time zones, patterns and the functions of decimals take microseconds. */
    private static final int STEPS_OF_A_DEAR_CALL = 1000;

    static final int STEPS_TO_SORT_A_BYTE = 16;
    private static final int STEPS_TO_SORT_AN_ITEM = 4000;
    private static final Amount NAME_OF_A_TYPE = Amount.of("timestamp".length());
    private static final Set<String> DEAR = Set.of("$exp", "$ln", "$log10", "$sqrt", "$mod", "$toDate");
    private static final Set<String> SCALAR_TYPES =
            Set.of("double", "int", "long", "decimal", "bool", "date", "objectId");

    private static final Extent DATE_PARTS = Extent.object(Amount.of(7), Extent.text(Amount.of(16)), 0);

    /** @param arguments in the order of the operator's signature, with a scalar for each that is absent */
    static OperatorGrowth of(String name, Operator operator, BsonValue operand, List<Extent> arguments) {
        Extent first = arguments.isEmpty() ? Extent.SCALAR : arguments.get(0);
        Amount all = Amount.ZERO;
        for (Extent argument : arguments) {
            all = all.plus(argument.size());
        }
        double read = all.assumed();
        double sorted = read * STEPS_TO_SORT_A_BYTE;
        return switch (name) {
            case "$and", "$or", "$not", "$isArray", "$isNumber", "$size", "$add", "$subtract", "$multiply" ->
                picks(Extent.SCALAR, 0);
            case "$type" -> picks(Extent.text(NAME_OF_A_TYPE), 0);
            case "$dateToParts" -> builds(DATE_PARTS, read + STEPS_OF_A_DEAR_CALL);
            case "$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$cmp" ->
                picks(
                        Extent.SCALAR,
                        Math.min(first.size().assumed(), read - first.size().assumed()));
            case "$cond" -> picks(arguments.get(1).or(arguments.get(2)), 0);
            case "$ifNull" -> picks(any(arguments), 0);
            case "$max", "$min" -> picks(arguments.size() == 1 ? first.unwound() : any(arguments), read);
            case "$arrayElemAt", "$first", "$last" -> picks(first.item(), 0);
            case "$reverseArray" -> copies(first);
            case "$slice" -> copies(shortened(first, operand.asArray().get(arguments.size() - 1)));
            case "$firstN", "$lastN" ->
                copies(shortened(first, operand.asDocument().get("n")));
            case "$setDifference" -> builds(first, sorted);
            case "$maxN", "$minN", "$sortArray" ->
                builds(first, sorted + first.length().assumed() * STEPS_TO_SORT_AN_ITEM);
            case "$setIsSubset", "$setEquals", "$median" -> picks(Extent.SCALAR, sorted);
            case "$percentile" -> builds(Extent.array(arguments.get(1).length(), Extent.SCALAR), sorted);
            case "$concatArrays" -> copies(concatenated(arguments));
            case "$setUnion", "$setIntersection" -> builds(concatenated(arguments), sorted);
            case "$zip" -> builds(zipped(first, arguments.get(2)));
            case "$mergeObjects" ->
                builds(
                        arguments.size() == 1
                                ? first.unwound().merged(first.length().max(Amount.ONE))
                                : Extent.merged(arguments));
            case "$objectToArray" -> builds(entries(first));
            case "$arrayToObject" ->
                builds(Extent.object(
                        first.length(),
                        first.item().length().isZero() ? first.item().anyField() : first.item(),
                        Math.max(0, first.item().nesting() - 1)));
            case "$concat" -> {
                Amount bytes = arguments.stream().map(Extent::textBytes).reduce(Amount.ZERO, Amount::plus);
                KnownTexts texts = arguments.stream()
                        .map(Extent::texts)
                        .reduce(KnownTexts::then)
                        .orElse(Source.ANY);
                yield builds(Extent.text(bytes, texts), bytes.assumed() / 8);
            }
            case "$toLower" -> builds(recased(first, Character::toLowerCase), read);
            case "$toUpper" -> builds(recased(first, Character::toUpperCase), read);
            case "$substr", "$substrBytes", "$substrCP" ->
                builds(Extent.text(first.coercedBytes(), first.coercedTexts().piece()), read);
            case "$toString" -> builds(printed(first));
            case "$trim", "$ltrim", "$rtrim" -> builds(piece(first), search(arguments));
            case "$indexOfBytes", "$indexOfCP" -> picks(Extent.SCALAR, search(arguments));
            case "$split" -> builds(pieces(first), search(arguments));
            case "$replaceOne" ->
                builds(Extent.text(first.textBytes().plus(arguments.get(2).textBytes())), search(arguments));
            case "$replaceAll" -> builds(replaced(operand.asDocument(), arguments), search(arguments));
            case "$regexMatch", "$regexFind", "$regexFindAll" -> matches(name, operand.asDocument(), arguments);
            case "$dateToString" ->
                builds(
                        Extent.text(arguments.get(1).textBytes().times(5).max(Extent.SCALAR_AS_TEXT))
                                .or(arguments.get(3)),
                        read + STEPS_OF_A_DEAR_CALL);
            case "$dateFromString" ->
                picks(Extent.SCALAR.or(arguments.get(3)).or(arguments.get(4)), read + STEPS_OF_A_DEAR_CALL);
            case "$hash", "$hexHash" -> picks(Extent.text(Amount.of(64)), sorted + STEPS_OF_A_DEAR_CALL);
            case "$convert" ->
                builds(
                        converted(operand.asDocument(), first)
                                .or(arguments.get(2))
                                .or(arguments.get(3)),
                        sorted);
            default -> {
                Shape shape = operator.result().fixed();
                boolean dear = operator.nature() == Nature.THROWS || name.startsWith("$date") || DEAR.contains(name);
                yield shape != null && shape.isSingle() && shape.type() != FieldType.STRING
                        ? picks(Extent.SCALAR, read + (dear ? STEPS_OF_A_DEAR_CALL : 0))
                        : builds(decoded(all, any(arguments)), sorted);
            }
        };
    }

    private static OperatorGrowth picks(Extent result, double steps) {
        return new OperatorGrowth(result, steps, false);
    }

    private static OperatorGrowth builds(Extent result, double steps) {
        return new OperatorGrowth(result, steps, true);
    }

    private static OperatorGrowth builds(Extent result) {
        return builds(result, result.size().assumed());
    }

    /** The items are shared, and only the list is new. */
    private static OperatorGrowth copies(Extent array) {
        return builds(array, array.length().assumed() * Extent.VALUE_BYTES);
    }

    static Extent any(List<Extent> values) {
        return values.stream().reduce(Extent::or).orElse(Extent.SCALAR);
    }

    /** The most items that a count allows, which is endless unless it is a constant. */
    static double countOf(@Nullable BsonValue count) {
        double most =
                count != null && count.isNumber() ? Math.abs(count.asNumber().doubleValue()) : Double.NaN;
        return Double.isNaN(most) ? Double.POSITIVE_INFINITY : most;
    }

    private static Extent shortened(Extent array, @Nullable BsonValue count) {
        Extent part = Extent.array(array.length().atMost(countOf(count)), array.item());
        return array.length().exceeds(part.length()) && !part.size().exceeds(array.size()) ? part : array;
    }

    private static Extent concatenated(List<Extent> arrays) {
        return Extent.array(
                arrays.stream().map(Extent::length).reduce(Amount.ZERO, Amount::plus),
                any(arrays.stream().map(Extent::item).toList()));
    }

    private static Extent zipped(Extent inputs, Extent defaults) {
        Extent input = inputs.item();
        return Extent.array(
                input.length(), Extent.array(inputs.length(), input.item().or(defaults.item())));
    }

    private static Extent entries(Extent object) {
        Extent part = object.anyField().asPart();
        return Extent.array(object.width(), Extent.object(Map.of("k", piece(part), "v", part)));
    }

    /** MongoDB tries the second text at each position of the first. */
    private static double search(List<Extent> texts) {
        return texts.get(0).size().assumed() * (1 + texts.get(1).textBytes().assumed());
    }

    private static Extent printed(Extent value) {
        return Extent.text(value.printedBytes(), value.printedTexts());
    }

    /** MongoDB changes the case of ASCII only. */
    private static Extent recased(Extent text, IntUnaryOperator change) {
        UnaryOperator<String> recase = before -> before.codePoints()
                .map(character -> character <= Byte.MAX_VALUE ? change.applyAsInt(character) : character)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
        return Extent.text(text.coercedBytes(), text.coercedTexts().changed(recase));
    }

    private static Extent piece(Extent text) {
        return Extent.text(text.textBytes(), text.texts().piece());
    }

    private static Extent pieces(Extent text) {
        Amount count = text.textBytes().asPart().plus(1);
        return Extent.opaqueList(
                text.textBytes().plus(count.times(2 * Extent.VALUE_BYTES)),
                count,
                piece(text).asPart());
    }

    private static Extent replaced(BsonDocument options, List<Extent> arguments) {
        Amount input = arguments.get(0).textBytes();
        Amount replacement = arguments.get(2).textBytes().asPart();
        int found = options.get("find") instanceof BsonString find
                        && !find.getValue().startsWith("$")
                ? find.getValue().length()
                : 0;
        // An empty text is found before and after every character.
        return Extent.text(
                found == 0
                        ? input.plus(input.plus(1).times(replacement))
                        : input.times(replacement.times(1.0 / found).max(Amount.ONE)));
    }

    private static OperatorGrowth matches(String name, BsonDocument options, List<Extent> arguments) {
        Amount input = arguments.get(0).textBytes();
        BsonValue regex = options.get("regex", Bson.ZERO);
        boolean isComputed = regex instanceof BsonString text ? text.getValue().startsWith("$") : regex.isDocument();
        BsonRegularExpression pattern = isComputed ? null : Backtracking.pattern(regex, options);
        Amount groups = pattern == null
                ? arguments.get(1).textBytes().asPart()
                : Amount.of((double)
                        pattern.getPattern().chars().filter(c -> c == '(').count());
        double steps = STEPS_OF_A_DEAR_CALL + search(arguments);
        Extent piece = piece(arguments.get(0));
        Extent match =
                Extent.object(Map.of("match", piece, "idx", Extent.SCALAR, "captures", Extent.array(groups, piece)));
        return switch (name) {
            case "$regexMatch" -> picks(Extent.SCALAR, steps);
            case "$regexFind" -> builds(match, steps);
            default -> builds(Extent.array(input.asPart().plus(1), match.asPart()), steps);
        };
    }

    private static Extent converted(BsonDocument options, Extent input) {
        String type = options.get("to") instanceof BsonString to ? to.getValue() : "";
        if (SCALAR_TYPES.contains(type)) {
            return Extent.SCALAR;
        }
        return type.equals("string") && !options.containsKey("format") ? printed(input) : decoded(input.size(), input);
    }

    private static Extent decoded(Amount bytes, Extent input) {
        return Extent.totals(bytes.times(Extent.VALUE_BYTES), bytes.asPart(), input.nesting() + 1);
    }
}

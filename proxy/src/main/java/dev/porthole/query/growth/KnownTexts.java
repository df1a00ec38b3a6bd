package dev.porthole.query.growth;

import dev.porthole.query.QueryLimits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * Where the texts and patterns that a value can be come from. Few values are used as patterns, so this only records how
 * they were made, and spells them out when asked.
 */
sealed interface KnownTexts {
    /** Bounds the walk, and with the weight of a derivation its depth. */
    int MAX_WEIGHT = 20_000;

    int WEIGHT_OF_A_DERIVATION = 100;
    int MAX_CHARACTERS = 20_000;

    enum Source implements KnownTexts {
        /** The value is not text. */
        NONE,
        /** Stored text, a piece of it or a printed number: no text of the query's has a part in it. */
        STORED,
        /** The query may have made any text. */
        ANY
    }

    /** A string or a regular expression. */
    record Constant(BsonValue value) implements KnownTexts {}

    record Either(KnownTexts one, KnownTexts another, int weight) implements KnownTexts {}

    record Joined(KnownTexts start, KnownTexts end, int weight) implements KnownTexts {}

    record Changed(KnownTexts texts, UnaryOperator<String> change, int weight) implements KnownTexts {}

    record Spellings(Set<BsonValue> constants, boolean mayBeStored) {
        long characters() {
            return constants.stream()
                    .mapToLong(constant -> QueryLimits.bytesOf(constant) + 1L)
                    .sum();
        }

        private List<String> strings() {
            return constants.stream()
                    .filter(BsonValue::isString)
                    .map(constant -> constant.asString().getValue())
                    .toList();
        }
    }

    default int weight() {
        return 1;
    }

    @SuppressWarnings("ReferenceEquality") // Comparing by value would walk both.
    default KnownTexts or(KnownTexts other) {
        if (this == other || this == Source.ANY || other == Source.NONE) {
            return this;
        }
        return this == Source.NONE || other == Source.ANY
                ? other
                : bounded(new Either(this, other, weight() + other.weight() + 1));
    }

    default KnownTexts then(KnownTexts end) {
        return bounded(new Joined(this, end, weight() + end.weight() + WEIGHT_OF_A_DERIVATION));
    }

    default KnownTexts changed(UnaryOperator<String> change) {
        return this instanceof Source ? this : bounded(new Changed(this, change, weight() + WEIGHT_OF_A_DERIVATION));
    }

    /** A piece of a constant can be a worse pattern than the whole. */
    default KnownTexts piece() {
        return this instanceof Source ? this : Source.ANY;
    }

    /** Empty where they are not known. */
    default Optional<Spellings> spell(GrowthBudget budget) {
        Set<BsonValue> constants = new HashSet<>();
        boolean mayBeStored = false;
        Deque<KnownTexts> left = new ArrayDeque<>(List.of(this));
        while (!left.isEmpty()) {
            KnownTexts next = left.pop();
            if (next instanceof Either either) {
                left.push(either.one());
                left.push(either.another());
                continue;
            }
            Spellings found = next.spellOne(budget).orElse(null);
            if (found == null) {
                return Optional.empty();
            }
            budget.spendEffort(1 + found.characters());
            constants.addAll(found.constants());
            mayBeStored |= found.mayBeStored();
        }
        return Optional.of(new Spellings(constants, mayBeStored));
    }

    private Optional<Spellings> spellOne(GrowthBudget budget) {
        return switch (this) {
            case Source source ->
                source == Source.ANY ? Optional.empty() : Optional.of(new Spellings(Set.of(), source == Source.STORED));
            case Constant(BsonValue value) -> Optional.of(new Spellings(Set.of(value), false));
            case Either _ -> spell(budget);
            case Joined parts ->
                parts.start()
                        .spell(budget)
                        .flatMap(starts -> parts.end().spell(budget).flatMap(ends -> joined(starts, ends)));
            case Changed changed ->
                changed.texts()
                        .spell(budget)
                        .map(before ->
                                spellings(before.strings().stream().map(changed.change()), before.mayBeStored()));
        };
    }

    private static Optional<Spellings> joined(Spellings starts, Spellings ends) {
        long characters = starts.characters() * ends.constants().size()
                + ends.characters() * starts.constants().size();
        if (starts.mayBeStored() || ends.mayBeStored() || characters > MAX_CHARACTERS) {
            return Optional.empty();
        }
        List<String> endings = ends.strings();
        return Optional.of(spellings(
                starts.strings().stream().flatMap(start -> endings.stream().map(start::concat)), false));
    }

    private static Spellings spellings(Stream<String> texts, boolean mayBeStored) {
        return new Spellings(texts.<BsonValue>map(BsonString::new).collect(Collectors.toSet()), mayBeStored);
    }

    private static KnownTexts bounded(KnownTexts texts) {
        return texts.weight() > MAX_WEIGHT ? Source.ANY : texts;
    }
}

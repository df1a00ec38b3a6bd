package dev.porthole.scope;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.scope.Operand.Texts;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonValue;

/**
 * A condition on one field, in the query language. It can be written for the field, or for one element of it. An
 * element's condition has no {@code $or}, so that form is a list of alternatives, each an object of operators.
 */
sealed interface FieldTest {
    BsonDocument onField(String key, Doubt doubt);

    List<BsonDocument> onElement(Doubt doubt);

    /** The alternatives for an element of which the opposite is asked. */
    List<BsonDocument> offElement(Doubt doubt);

    /** A test that is made of no others. */
    sealed interface Single extends FieldTest {
        /** The objects of operators, one of which a value of its kinds must pass. */
        List<BsonDocument> alternatives(Doubt doubt);

        /** The kinds of value that it can judge; empty for all. */
        EnumSet<Kind> kinds();

        @Override
        default BsonDocument onField(String key, Doubt doubt) {
            return Filters.on(key, Filters.orForeign(alternatives(doubt), kinds(), doubt));
        }

        @Override
        default List<BsonDocument> onElement(Doubt doubt) {
            return Filters.orForeignElement(alternatives(doubt), kinds(), doubt);
        }
    }

    /** The value is one of the operand's. */
    record Among(Operand operand) implements Single {
        @Override
        public EnumSet<Kind> kinds() {
            return operand.kindsThatCanDiffer();
        }

        @Override
        public List<BsonDocument> offElement(Doubt doubt) {
            if (doubt == Doubt.HOLDS) {
                List<BsonValue> exact = others();
                operand.texts().forEach(texts -> exact.add(texts.pattern()));
                return List.of(doc("$nin", new BsonArray(exact)));
            }
            BsonDocument differs = doc("$nin", new BsonArray(operand.spellings()));
            Set<Kind> kinds = operand.kindsThatCanDiffer();
            return List.of(kinds.isEmpty() ? differs : differs.append("$type", Kind.typeNames(kinds, "null")));
        }

        @Override
        public List<BsonDocument> alternatives(Doubt doubt) {
            if (doubt == Doubt.HOLDS) {
                return List.of(in(operand.spellings()));
            }
            List<BsonDocument> alternatives = new ArrayList<>();
            // The values keep the index, which a pattern cannot use under a collation.
            for (Texts texts : operand.texts()) {
                alternatives.add(in(texts.values()).append("$regex", texts.pattern()));
            }
            List<BsonValue> others = others();
            if (alternatives.isEmpty() || !others.isEmpty()) {
                alternatives.add(in(others));
            }
            return List.copyOf(alternatives);
        }

        private List<BsonValue> others() {
            List<BsonValue> others = new ArrayList<>(operand.matches());
            others.removeIf(operand::needsPattern);
            return others;
        }

        private static BsonDocument in(List<BsonValue> values) {
            return values.size() == 1 && !values.get(0).isRegularExpression()
                    ? doc("$eq", values.get(0))
                    : doc("$in", new BsonArray(values));
        }
    }

    record Within(Range range, Operand bound) implements Single {
        @Override
        public EnumSet<Kind> kinds() {
            return bound.kinds();
        }

        @Override
        public List<BsonDocument> offElement(Doubt doubt) {
            if (bound.kinds().isEmpty()) {
                return List.of(doc("$not", doc(range.operator, bound.values().get(0))));
            }
            List<BsonDocument> alternatives = new ArrayList<>(new Within(range.opposite(), bound).onElement(doubt));
            alternatives.add(doc("$eq", BsonNull.VALUE));
            return List.copyOf(alternatives);
        }

        /** A range matches only values of its bound's kind, so each reading of the bound has one of its own. */
        @Override
        public List<BsonDocument> alternatives(Doubt doubt) {
            List<BsonDocument> alternatives = new ArrayList<>();
            for (BsonValue reading : bound.isClaim() || doubt == Doubt.HOLDS ? bound.readings() : bound.values()) {
                if (!bound.needsPattern(reading) || range.holdsItsBound() == (doubt == Doubt.HOLDS)) {
                    alternatives.add(doc(range.operator, reading));
                    continue;
                }
                // Text that only the collation makes equal to the bound may lie on either side of it.
                alternatives.add(doc(range.withoutBound().operator, reading));
                alternatives.add(doc("$eq", reading)
                        .append(
                                doubt == Doubt.FAILS ? "$regex" : "$not",
                                bound.texts().get(0).pattern()));
            }
            return alternatives;
        }
    }

    /** A test whose pattern keeps it from an index, and the same without the pattern, which holds wherever it does. */
    record Indexed(FieldTest exact, FieldTest loose) implements FieldTest {
        @Override
        public BsonDocument onField(String key, Doubt doubt) {
            return (doubt == Doubt.FAILS ? new All(List.of(loose, exact)) : exact).onField(key, doubt);
        }

        @Override
        public List<BsonDocument> onElement(Doubt doubt) {
            return exact.onElement(doubt);
        }

        @Override
        public List<BsonDocument> offElement(Doubt doubt) {
            return exact.offElement(doubt);
        }
    }

    record Not(FieldTest test) implements FieldTest {
        @Override
        public BsonDocument onField(String key, Doubt doubt) {
            return Filters.not(test.onField(key, doubt.negated()));
        }

        @Override
        public List<BsonDocument> onElement(Doubt doubt) {
            return test.offElement(doubt);
        }

        @Override
        public List<BsonDocument> offElement(Doubt doubt) {
            return test.onElement(doubt);
        }
    }

    record All(List<FieldTest> tests) implements FieldTest {
        @Override
        public BsonDocument onField(String key, Doubt doubt) {
            return Bson.all(tests.stream().map(test -> test.onField(key, doubt)).toList());
        }

        @Override
        public List<BsonDocument> onElement(Doubt doubt) {
            return Filters.allOnElement(
                    tests.stream().map(test -> test.onElement(doubt)).toList(), doubt);
        }

        @Override
        public List<BsonDocument> offElement(Doubt doubt) {
            return tests.stream()
                    .flatMap(test -> test.offElement(doubt).stream())
                    .toList();
        }
    }

    record Any(List<FieldTest> tests) implements FieldTest {
        @Override
        public BsonDocument onField(String key, Doubt doubt) {
            return Bson.any(tests.stream().map(test -> test.onField(key, doubt)).toList());
        }

        @Override
        public List<BsonDocument> onElement(Doubt doubt) {
            return negations().offElement(doubt);
        }

        @Override
        public List<BsonDocument> offElement(Doubt doubt) {
            return negations().onElement(doubt);
        }

        private All negations() {
            return new All(tests.stream().<FieldTest>map(Not::new).toList());
        }
    }

    /** Operators that compare with no value, or that hold tests of their own. */
    record Other(Function<Doubt, List<BsonDocument>> operators, EnumSet<Kind> kinds) implements Single {
        @Override
        public List<BsonDocument> alternatives(Doubt doubt) {
            return operators.apply(doubt);
        }

        @Override
        public List<BsonDocument> offElement(Doubt doubt) {
            return Filters.allOnElement(
                    onElement(doubt.negated()).stream()
                            .map(alternative -> List.of(Filters.notOperators(alternative)))
                            .toList(),
                    doubt);
        }
    }
}

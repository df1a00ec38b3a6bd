package dev.porthole.scope;

import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.scope.FieldTest.All;
import dev.porthole.scope.FieldTest.Among;
import dev.porthole.scope.FieldTest.Any;
import dev.porthole.scope.FieldTest.Not;
import dev.porthole.scope.FieldTest.Other;
import dev.porthole.scope.FieldTest.Within;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Writes the query language of a scope. What is malformed is passed on, for the grammar to refuse. */
record FilterWriter(Operands operands) {
    /** @param prefix the array whose elements the filter is about, with a final dot */
    BsonDocument filter(BsonDocument filter, String prefix, Doubt doubt, Location at) {
        if (Claim.isClaim(filter)) {
            throw Claim.misplaced(at);
        }
        List<BsonDocument> clauses = new ArrayList<>(filter.size());
        filter.forEach((key, value) -> clauses.add(clause(key, value, prefix, doubt, at.key(key))));
        return Bson.all(clauses);
    }

    private BsonDocument clause(String key, BsonValue value, String prefix, Doubt doubt, Location at) {
        if (Bson.LOGICAL.contains(key) && value instanceof BsonArray branches) {
            Doubt within = key.equals("$nor") ? doubt.negated() : doubt;
            BsonArray written = new BsonArray();
            for (BsonValue branch : branches) {
                written.add(
                        branch instanceof BsonDocument inner
                                ? under(key).filter(inner, prefix, within, at.index(written.size()))
                                : branch);
            }
            return doc(key, written);
        } else if (key.equals("$expr")) {
            return doc(key, new ExpressionWriter(operands).test(value, doubt, at));
        } else if (Bson.DB_REF.contains(key)) {
            return dbRefPart(key, value, prefix, doubt, at);
        } else if (key.startsWith("$")) {
            return doc(key, Claim.without(value, at));
        }
        String path = prefix + key;
        FieldTest test = isOperators(value) ? operators(value.asDocument(), path, at) : plainValue(value, path, at);
        return test.onField(key, doubt);
    }

    private FilterWriter under(String key) {
        return new FilterWriter(operands.under(key));
    }

    /** Under {@code $elemMatch}, MongoDB takes whatever follows such a key as a plain value. */
    private BsonDocument dbRefPart(String key, BsonValue value, String prefix, Doubt doubt, Location at) {
        if (isOperators(value) || value.isRegularExpression()) {
            throw new Refusal(
                    at, "MongoDB would take this as a plain value. Write the path " + Names.quote(prefix + key) + ".");
        }
        List<BsonValue> values =
                doubt == Doubt.HOLDS ? Spellings.all(Claim.without(value, at)) : List.of(Claim.without(value, at));
        return Bson.any(values.stream().map(each -> doc(key, each)).toList());
    }

    private FieldTest plainValue(BsonValue value, String path, Location at) {
        return value.isRegularExpression()
                ? other(doc("$regex", value), path, at)
                : new Among(operands.read(value, path, "$eq", false, at));
    }

    private FieldTest operators(BsonDocument operators, String path, Location at) {
        List<FieldTest> tests = new ArrayList<>();
        operators.forEach((name, operand) -> {
            if (name.equals("$regex") && operators.containsKey("$options")) {
                tests.add(other(doc(name, operand).append("$options", operators.get("$options")), path, at.key(name)));
            } else if (!name.equals("$options") || !operators.containsKey("$regex")) {
                tests.add(operator(name, operand, path, at.key(name)));
            }
        });
        return new All(tests);
    }

    private FieldTest operator(String name, BsonValue operand, String path, Location at) {
        Range range = Range.named(name);
        boolean isList = operand.isArray() || Claim.isClaim(operand);
        if (range != null) {
            return new Within(range, operands.read(operand, path, name, false, at));
        } else if ((name.equals("$eq") || name.equals("$ne")) && !operand.isRegularExpression()) {
            FieldTest equal = new Among(operands.read(operand, path, name, false, at));
            return name.equals("$eq") ? equal : new Not(equal);
        } else if ((name.equals("$in") || name.equals("$nin")) && isList) {
            FieldTest listed = new Any(operands.readList(operand, path, name, at).stream()
                    .<FieldTest>map(Among::new)
                    .toList());
            return name.equals("$in") ? listed : new Not(listed);
        } else if (name.equals("$all") && isList) {
            return all(operand instanceof BsonArray items ? items : List.of(operand), path, at);
        } else if (name.equals("$not") && (isOperators(operand) || operand.isRegularExpression())) {
            return new Not(
                    operand instanceof BsonDocument inner
                            ? under(name).operators(inner, path, at)
                            : under(name).plainValue(operand, path, at));
        } else if (name.equals("$elemMatch") && operand instanceof BsonDocument body) {
            FieldTest exact = elementMatch(body, path, at);
            return operands.collated() && testsElementItself(body) && Bson.hasKey(body, Claim.KEY)
                    ? new FieldTest.Indexed(
                            exact, new FilterWriter(operands.withoutBytes()).elementMatch(body, path, at))
                    : exact;
        } else if (!Names.suggest(name, List.of(Claim.KEY)).isEmpty()) {
            throw new Refusal(at, "Unknown operator. Did you mean \"" + Claim.KEY + "\"?");
        }
        // MongoDB takes any text as true, "false" included.
        boolean isFalse = name.equals("$exists") && operand.equals(Bson.text("false"));
        return other(doc(name, isFalse ? BsonBoolean.FALSE : operand), path, at);
    }

    private FieldTest all(List<BsonValue> items, String path, Location at) {
        List<FieldTest> tests = new ArrayList<>();
        for (int i = 0; i < items.size(); i++) {
            BsonValue item = items.get(i);
            if (isOperators(item)) {
                tests.add(operators(item.asDocument(), path, at.index(i)));
            } else {
                operands.read(item, path, "$all", true, at.index(i)).each().forEach(one -> tests.add(new Among(one)));
            }
        }
        // Of no values, $all matches nothing.
        return tests.isEmpty() ? new Among(new Operand(List.of(), List.of(), null, false, false)) : new All(tests);
    }

    private FieldTest elementMatch(BsonDocument body, String path, Location at) {

        Function<Doubt, List<BsonDocument>> bodies = testsElementItself(body)
                ? operators(body, path, at)::onElement
                : doubt -> List.of(filter(body, path + ".", doubt, at));
        return new Other(
                bodies.andThen(alternatives -> alternatives.stream()
                        .map(alternative -> doc("$elemMatch", alternative))
                        .toList()),
                EnumSet.noneOf(Kind.class));
    }

    private FieldTest other(BsonDocument operators, String path, Location at) {
        String name = operators.getFirstKey();
        operands.note(path, name, null, null);
        operators.values().forEach(operand -> Claim.without(operand, at));
        EnumSet<Kind> judged = kindsJudgedBy(name);
        Kind declared = operands.kindOf(path);
        if (declared != null && !judged.isEmpty() && !judged.contains(declared)) {
            throw Literals.contradiction(Objects.requireNonNull(operands.typeOf(path)), at);
        }
        return new Other(doubt -> List.of(operators), judged);
    }

    private static EnumSet<Kind> kindsJudgedBy(String operator) {
        if (operator.startsWith("$bits")) {
            return EnumSet.of(Kind.NUMBER, Kind.BINARY);
        }
        return switch (operator) {
            case "$regex" -> EnumSet.of(Kind.TEXT);
            case "$mod" -> EnumSet.of(Kind.NUMBER);
            default -> EnumSet.noneOf(Kind.class);
        };
    }

    private static boolean testsElementItself(BsonDocument body) {
        return isOperators(body) && !Bson.LOGICAL.contains(body.getFirstKey());
    }

    private static boolean isOperators(BsonValue value) {
        return Bson.isOperator(value)
                && !Claim.isClaim(value)
                && !Bson.DB_REF.contains(value.asDocument().getFirstKey());
    }
}

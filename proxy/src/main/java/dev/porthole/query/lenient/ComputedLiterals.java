package dev.porthole.query.lenient;

import static dev.porthole.command.Bson.call;
import static dev.porthole.command.Bson.doc;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.query.QueryLimits;
import dev.porthole.query.Stage;
import dev.porthole.query.check.ClauseCheck;
import dev.porthole.query.check.Shape;
import dev.porthole.query.check.Typed;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.BsonValue;

/** Compares a literal that came by way of a field, a default or a branch as if it stood in the comparison. */
final class ComputedLiterals {
    private static final Set<String> COMPARE = Set.of("$eq", "$ne", "$gt", "$gte", "$lt", "$lte", "$cmp", "$in");
    private static final Set<BsonType> TYPED =
            Set.of(BsonType.DATE_TIME, BsonType.OBJECT_ID, BsonType.BINARY, BsonType.DECIMAL128);
    private static final List<String> SIDES = List.of("left", "right");

    /** The operand at {@code side} may be this literal. */
    private record Case(int side, BsonValue literal) {}

    private final String name;
    private final ClauseCheck work;
    private final Location at;
    private final BsonDocument variables = new BsonDocument();
    private final List<Typed> operands = new ArrayList<>();

    /** Each operand is used many times, and so is bound. Two paths stay in place, where they keep their index. */
    private ComputedLiterals(String name, List<Typed> arguments, ClauseCheck work, Location at) {
        this.work = work;
        this.name = name;
        this.at = at;
        boolean inPlace = arguments.stream().allMatch(each -> each.value().isString());
        for (Typed argument : arguments) {
            String variable = SIDES.get(operands.size());
            if (!inPlace) {
                variables.put(variable, argument.value());
            }
            operands.add(new Typed(
                    inPlace ? argument.value() : Bson.text("$$" + variable), argument.shape(), argument.constant()));
        }
    }

    /** As {@link Comparisons#widen}, which it includes. */
    static BsonValue widen(BsonDocument call, List<Typed> arguments, ClauseCheck work, Location at) {
        String name = call.getFirstKey();
        List<Case> cases = COMPARE.contains(name) ? casesOf(name, arguments, work, at) : List.of();
        if (cases.isEmpty()) {
            return Comparisons.widen(call, arguments, work, at);
        }
        if (name.equals("$in")) {
            // Its list becomes a variable, which nothing shows to be a list.
            work.mark(Stage.Hazard.SENSITIVE);
        }
        return new ComputedLiterals(name, arguments, work, at).write(cases);
    }

    private static List<Case> casesOf(String name, List<Typed> arguments, ClauseCheck work, Location at) {
        List<Case> cases = new ArrayList<>();
        for (int side = 0; side < SIDES.size(); side++) {
            Set<BsonValue> literals = arguments.get(side).shape().literals();
            BsonValue other = arguments.get(1 - side).constant();
            boolean cut = literals.size() > Shape.MAX_LITERALS;
            // So many fractions are a table of rates, which nothing is expected to equal.
            if (arguments.get(side).constant() != null
                    || (other != null && !isTyped(other, name))
                    || (cut && literals.stream().allMatch(BsonValue::isDouble))) {
                continue;
            }
            work.countCases(cut ? QueryLimits.MAX_CASES + 1 : literals.size(), at.index(side));
            for (BsonValue literal : literals) {
                cases.add(new Case(side, literal));
            }
        }
        return cases;
    }

    private static boolean isTyped(BsonValue constant, String name) {
        if (constant instanceof BsonArray items && name.equals("$in")) {
            return items.stream().anyMatch(item -> TYPED.contains(item.getBsonType()));
        }
        return TYPED.contains(constant.getBsonType());
    }

    private BsonValue write(List<Case> cases) {
        BsonValue plain = compare(operands);
        BsonArray branches = new BsonArray();
        for (Case each : cases) {
            BsonValue operand = operands.get(each.side()).value();
            boolean listed = name.equals("$in") && each.side() == 1;
            BsonValue spelt = listed ? Bson.list(each.literal()) : each.literal();
            Typed other = operands.get(1 - each.side());
            List<Typed> direct = new ArrayList<>(List.of(new Typed(other.value(), other.shape())));
            direct.add(each.side(), new Typed(spelt, Shape.SCALAR, spelt));
            BsonValue result = compare(direct);
            // A list may hold several of the literals, so only a match ends the search.
            BsonValue test = listed
                    ? call("$and", call("$in", each.literal(), operand), result)
                    : call("$eq", operand, each.literal());
            branches.add(doc("case", test).append("then", listed ? BsonBoolean.TRUE : result));
        }
        BsonDocument choice = doc("$switch", doc("branches", branches).append("default", plain));
        return variables.isEmpty() ? choice : doc("$let", doc("vars", variables).append("in", choice));
    }

    private BsonValue compare(List<Typed> both) {
        return Comparisons.widen(call(name, both.get(0).value(), both.get(1).value()), both, work, at);
    }
}

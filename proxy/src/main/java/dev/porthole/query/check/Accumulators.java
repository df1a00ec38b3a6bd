package dev.porthole.query.check;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import dev.porthole.query.Stage.Hazard;
import dev.porthole.query.Stage.Order;
import dev.porthole.query.check.AccumulatorGrammar.Accumulator;
import dev.porthole.query.check.AccumulatorGrammar.Trait;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Checks the key and the outputs of a stage that accumulates, and adds up what they need. */
final class Accumulators {
    private static final String EXAMPLE = "{\"$sum\": \"$total\"}";

    final Map<String, Shape> fields = new LinkedHashMap<>();
    final List<String> sets = new ArrayList<>();
    private final PipelineCheck place;
    private Hazard hazard = Hazard.NONE;
    private Order needs = Order.ANY;
    private boolean direct = true;

    Accumulators(PipelineCheck place) {
        this.place = place;
    }

    Hazard hazard() {
        return hazard;
    }

    Order needs() {
        return needs;
    }

    boolean isDirect() {
        return direct && hazard == Hazard.NONE;
    }

    /** Checks one expression in place. */
    Typed operand(BsonDocument parent, String key, Location at) {
        ClauseCheck work = place.work();
        Typed checked = ExpressionCheck.check(work, parent.get(key, Bson.ZERO), at.key(key));
        parent.put(key, checked.value());
        hazard = hazard.or(work.hazard());
        direct &= work.isMovable();

        return checked;
    }

    /**
     * MongoDB drops a projection that holds every field a group reads, and a key would then count the array elements that
     * it hides. A last key that no document has changes no order, and keeps the projection in the plan.
     */
    private BsonDocument sortKeys(BsonValue sortBy, Location at) {
        ClauseCheck work = place.work();
        BsonDocument keys = SortKeys.check(sortBy, at, work::orderBy);
        return work.hazard() == Hazard.NONE ? keys : keys.append("__portholeAbsent", Bson.ONE);
    }

    void groupOutputs(BsonDocument outputs, Location at) {
        outputs.forEach((field, call) -> {
            if (!field.equals(Bson.ID)) {
                Location here = at.key(field);
                output(Operands.name(field, here), Operands.document(call, here, EXAMPLE), false, here);
            }
        });
    }

    void output(String field, BsonDocument call, boolean inWindow, Location at) {
        List<String> names = call.keySet().stream()
                .filter(key -> !inWindow || !key.equals("window"))
                .toList();
        if (names.size() != 1 || !names.get(0).startsWith("$")) {
            throw new Refusal(at, quote(field) + " needs exactly one accumulator, such as " + EXAMPLE + ".");
        }
        String name = names.get(0);
        Accumulator accumulator = AccumulatorGrammar.find(name);
        if (accumulator == null) {
            String hint = ExpressionGrammar.find(name) != null
                    ? " Put it inside one, such as $first or $sum, or compute it in the next stage."
                    : Names.suggest(name, AccumulatorGrammar.names());
            throw new Refusal(at.key(name), quote(name) + " is not an accumulator." + hint);
        }
        Set<Trait> traits = accumulator.traits();
        if (!inWindow && traits.contains(Trait.WINDOW_ONLY)) {
            throw new Refusal(at.key(name), name + " works only in $setWindowFields.");
        }
        fields.put(field, result(call, name, accumulator, inWindow, at));
        hazard = hazard.or(traits.contains(Trait.TOTAL) ? Hazard.NONE : Hazard.THROWS);
        needs = needs.or(traits.contains(Trait.ORDERED) ? Order.FIXED : Order.ANY);
        if (traits.contains(Trait.SET)) {
            sets.add(field);
        }
    }

    private Shape result(BsonDocument call, String name, Accumulator accumulator, boolean inWindow, Location parent) {
        Location at = parent.key(name);
        BsonValue operand = call.get(name, Bson.ZERO);
        Signature signature = accumulator.signature();
        place.context()
                .leniency()
                .checkAccumulated(name, operand, place.stream().shape(), at);
        if (!signature.isNamed(operand)) {
            if (operand.isArray() && !inWindow) {
                throw new Refusal(
                        at, name + " takes one expression here, not a list. Combine them first, as with $add.");
            }
            return accumulator
                    .result()
                    .given(List.of(operand(call, name, parent).shape()));
        }
        BsonDocument options = signature.options(name, operand, at);
        Map<String, Shape> shapes = new LinkedHashMap<>();
        for (String option : List.copyOf(options.keySet())) {
            if (option.equals("sortBy")) {
                options.put(option, sortKeys(options.get(option, operand), at.key(option)));
            } else if (option.equals("n")) {
                // It is evaluated on the group's key, whose fields are not those of the documents.
                ClauseCheck onKey = new ClauseCheck(place.context(), new RowLineage(), place.variables());
                options.put(
                        option,
                        ExpressionCheck.check(onKey, options.get(option, operand), at.key(option))
                                .value());
            } else {
                shapes.put(option, operand(options, option, at).shape());
            }
        }
        Shape input = shapes.getOrDefault("input", shapes.getOrDefault("output", Shape.SCALAR));
        return accumulator.result().given(List.of(input.or(shapes.getOrDefault("default", input))));
    }
}

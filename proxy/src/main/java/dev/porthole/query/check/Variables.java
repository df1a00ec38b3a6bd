package dev.porthole.query.check;

import static dev.porthole.command.Names.quote;

import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** The variables in reach of an expression. */
public record Variables(@Nullable Variables outer, Map<String, Variable> bound) {
    static final Variables NONE = new Variables(null, Map.of());

    /**
     * One variable.
     *
     * @param constant its value, where the query spells it out
     * @param fixed whether it is the same for every document of the pipeline, as a join's variables are
     */
    public record Variable(Shape shape, @Nullable BsonValue constant, boolean fixed) {
        static Variable of(Shape shape) {
            return new Variable(shape, null, false);
        }
    }

    /** Binding a system variable, such as CURRENT, would change the meaning of every field path. */
    static String name(String name, Location at) {
        boolean valid = !name.isEmpty()
                && Character.isLowerCase(name.charAt(0))
                && name.chars().allMatch(c -> c == '_' || c > 127 || Character.isLetterOrDigit(c));
        if (!valid) {
            throw new Refusal(
                    at,
                    quote(name) + " cannot name a variable: start with a lower-case letter, and go on with letters,"
                            + " digits or _.");
        }
        return name;
    }

    Variables and(Map<String, Variable> more) {
        return new Variables(this, more);
    }

    @Nullable
    public Variable find(String name) {
        Variable variable = bound.get(name);
        return variable != null || outer == null ? variable : outer.find(name);
    }

    List<String> names() {
        List<String> names = outer == null ? new ArrayList<>() : outer.names();
        names.addAll(bound.keySet());
        return names;
    }
}

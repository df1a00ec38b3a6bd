package dev.porthole.query.check;

import dev.porthole.command.Bson;
import dev.porthole.command.Location;
import dev.porthole.command.Refusal;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** How an operator takes its arguments: in a list, by name, or either way. */
public record Signature(int least, int most, boolean takesNames, List<String> required, List<String> optional) {
    private static final int NO_LIST = -1;

    static Signature positional(int least, int most) {
        return new Signature(least, most, false, List.of(), List.of());
    }

    /** Names are separated by spaces. */
    static Signature named(String required, String optional) {
        return positional(NO_LIST, NO_LIST).orNamed(required, optional);
    }

    Signature orNamed(String requiredNames, String optionalNames) {
        return new Signature(least, most, true, words(requiredNames), words(optionalNames));
    }

    public boolean isNamed(BsonValue operand) {
        return takesNames && (most == NO_LIST || (operand.isDocument() && !Bson.isOperator(operand)));
    }

    BsonDocument options(String owner, BsonValue operand, Location at) {
        return Operands.options(operand, at, owner, required, optional);
    }

    void requireCount(String owner, int count, Location at) {
        if (count < least || count > most) {
            String expected =
                    least == most ? "" + least : most == Integer.MAX_VALUE ? least + " or more" : least + " to " + most;
            throw new Refusal(
                    at,
                    owner + " takes " + expected + (most == 1 ? " argument" : " arguments") + ", not " + count + ".");
        }
    }

    private static List<String> words(String names) {
        return names.isEmpty() ? List.of() : List.of(names.split(" ", -1));
    }
}

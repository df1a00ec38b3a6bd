package dev.porthole.query.check;

import dev.porthole.command.Location;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** What the checker asks about the meaning of a literal. Each method may refuse what is plainly a mistake. */
public interface Leniency {
    /** The filter that means what the model did by these checked operators on a field. */
    BsonDocument condition(String key, Shape field, BsonDocument operators, Location at);

    /** The same for a call of an expression operator. */
    BsonValue call(BsonDocument call, List<Typed> arguments, ClauseCheck check, Location at);

    /** The value, or the values of a list, for a place that takes only one meaning. */
    BsonValue literal(BsonValue written, Shape comparedWith, Location at);

    /** For an option of an operator that takes a date. */
    BsonValue date(BsonString written);

    /** The key of a {@code $bucket}, such that each value falls on the side of its boundary that was meant. */
    BsonValue bucketKey(Typed key, BsonArray boundaries);

    /** Whether the literal could stand for a value of another type. */
    boolean hasOtherMeaning(BsonValue literal);

    /** For the value in {@code {field: value}}. */
    void checkEquality(String path, BsonValue value, Location at);

    /** For any test of a field in a filter. */
    void checkTest(Field field, String operator, BsonValue operand, ClauseCheck check, Location at);

    void checkAccumulated(String accumulator, BsonValue operand, Shape document, Location at);
}

package dev.porthole.query.check;

import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * A checked expression.
 *
 * @param constant its value, where the query spells it out
 */
public record Typed(BsonValue value, Shape shape, @Nullable BsonValue constant) {
    public Typed(BsonValue value, Shape shape) {
        this(value, shape, null);
    }
}

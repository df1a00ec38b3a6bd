package dev.porthole.guard;

import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * A checked expression.
 *
 * @param constant its value, where the query spells it out
 */
record Typed(BsonValue value, Shape shape, @Nullable BsonValue constant) {
    Typed(BsonValue value, Shape shape) {
        this(value, shape, null);
    }
}

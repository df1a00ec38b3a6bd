package dev.porthole.scope;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The operators that compare by order. */
enum Range {
    GT,
    GTE,
    LT,
    LTE;

    private static final Map<String, Range> BY_OPERATOR = Map.of("$gt", GT, "$gte", GTE, "$lt", LT, "$lte", LTE);

    final String operator = "$" + name().toLowerCase(Locale.ROOT);

    static @Nullable Range named(String operator) {
        return BY_OPERATOR.get(operator);
    }

    boolean holdsItsBound() {
        return this == GTE || this == LTE;
    }

    Range withoutBound() {
        return this == GTE ? GT : this == LTE ? LT : this;
    }

    /** Holds for the values of the bound's kind for which this does not. */
    Range opposite() {
        return switch (this) {
            case GT -> LTE;
            case GTE -> LT;
            case LT -> GTE;
            case LTE -> GT;
        };
    }

    /** Says the same with its operands swapped. */
    Range mirrored() {
        return switch (this) {
            case GT -> LT;
            case GTE -> LTE;
            case LT -> GT;
            case LTE -> GTE;
        };
    }
}

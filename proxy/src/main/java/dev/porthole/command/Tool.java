package dev.porthole.command;

import java.util.List;
import java.util.Locale;

/** The tools that reach MongoDB, with the names of their arguments. */
public enum Tool {
    FIND,
    AGGREGATE,
    COUNT,
    DISTINCT;

    private final String label = name().toLowerCase(Locale.ROOT);

    public String label() {
        return label;
    }

    public List<String> arguments() {
        return switch (this) {
            case FIND -> List.of("database", "collection", "filter", "projection", "sort", "limit", "skip");
            case AGGREGATE -> List.of("database", "collection", "pipeline", "limit", "skip");
            case COUNT -> List.of("database", "collection", "filter");
            case DISTINCT -> List.of("database", "collection", "field", "filter", "limit", "skip");
        };
    }
}

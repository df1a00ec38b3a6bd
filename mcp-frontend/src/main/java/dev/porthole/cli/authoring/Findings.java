package dev.porthole.cli.authoring;

import dev.porthole.cli.authoring.Finding.Severity;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds findings about one place to a set, where those that several roles share appear once. */
record Findings(Set<Finding> all, Object where) {
    void error(String code, @Nullable String field, String message) {
        add(Severity.ERROR, code, field, message);
    }

    void warning(String code, @Nullable String field, String message) {
        add(Severity.WARNING, code, field, message);
    }

    void note(String code, @Nullable String field, String message) {
        add(Severity.NOTE, code, field, message);
    }

    void add(Severity severity, String code, @Nullable String field, String message) {
        all.add(new Finding(severity, code, where.toString(), field, message));
    }
}

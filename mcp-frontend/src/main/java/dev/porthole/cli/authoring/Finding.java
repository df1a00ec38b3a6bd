package dev.porthole.cli.authoring;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Something that the operator should know. It never holds a stored value.
 *
 * @param code a stable name for scripts
 * @param where a collection, a place in the file, or "account"
 */
public record Finding(
        Severity severity,
        String code,
        String where,
        @Nullable String field,
        String message) {
    public enum Severity {
        ERROR,
        WARNING,
        NOTE;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("severity", severity.label());
        json.put("code", code);
        json.put("where", where);
        if (field != null) {
            json.put("field", field);
        }
        json.put("message", message);
        return json;
    }

    @Override
    public String toString() {
        return severity.label() + ": " + where + (field == null ? "" : ", " + field) + ": " + message;
    }
}

package dev.porthole.policy;

import dev.porthole.command.FieldType;
import dev.porthole.command.Location;
import dev.porthole.command.Names;
import dev.porthole.command.Refusal;
import java.util.LinkedHashMap;
import java.util.Map;

/** The names of field types in a policy. */
final class FieldTypes {
    private static final Map<String, FieldType> BY_LABEL = new LinkedHashMap<>();

    static {
        for (FieldType type : FieldType.values()) {
            BY_LABEL.put(type.label(), type);
        }
    }

    private FieldTypes() {}

    static FieldType named(String label, Location at) {
        FieldType type = BY_LABEL.get(label);
        if (type == null) {
            throw new Refusal(at, "Unknown type " + Names.quote(label) + "." + Node.choices(label, BY_LABEL.keySet()));
        }
        return type;
    }
}

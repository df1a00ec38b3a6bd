package dev.porthole.command;

import java.util.List;
import java.util.stream.Stream;

/** The type of a field, or of its elements where it holds an array. The labels are those of {@code $type}. */
public enum FieldType {
    STRING("string"),
    BOOL("bool"),
    INT("int"),
    LONG("long"),
    DOUBLE("double"),
    DECIMAL("decimal"),
    /** Numbers of mixed types. */
    NUMBER("number"),
    DATE("date"),
    TIMESTAMP("timestamp"),
    OBJECT_ID("objectId"),
    UUID("uuid"),
    BINARY("binData"),
    OBJECT("object"),
    /** An array whose elements have no one type. */
    ARRAY("array");

    private final String label;

    FieldType(String label) {
        this.label = label;
    }

    /** Throws a Refusal if no type has this label. */
    public static FieldType named(String label, Location at) {
        for (FieldType type : values()) {
            if (type.label.equals(label)) {
                return type;
            }
        }
        List<String> labels = Stream.of(values()).map(FieldType::label).toList();
        throw new Refusal(at, "Unknown type " + Names.quote(label) + "." + Names.choices(label, labels));
    }

    public String label() {
        return label;
    }
}

package dev.porthole.command;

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

    public String label() {
        return label;
    }
}

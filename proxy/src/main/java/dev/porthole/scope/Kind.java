package dev.porthole.scope;

import dev.porthole.command.Bson;
import dev.porthole.command.FieldType;
import java.util.Collection;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** The types whose values can be compared with each other. Null, arrays and patterns are of no kind. */
enum Kind {
    NUMBER("int long double decimal"),
    TEXT("string symbol"),
    BOOL("bool"),
    DATE("date"),
    TIMESTAMP("timestamp"),
    OBJECT_ID("objectId"),
    BINARY("binData"),
    OBJECT("object"),
    /** Only ever stored, and so foreign to every comparison. */
    OTHER("regex dbPointer javascript javascriptWithScope minKey maxKey");

    private final String typeNames;

    Kind(String typeNames) {
        this.typeNames = typeNames;
    }

    static @Nullable Kind of(BsonValue value) {
        return switch (value.getBsonType()) {
            case INT32, INT64, DOUBLE, DECIMAL128 -> NUMBER;
            case STRING, SYMBOL -> TEXT;
            case BOOLEAN -> BOOL;
            case DATE_TIME -> DATE;
            case TIMESTAMP -> TIMESTAMP;
            case OBJECT_ID -> OBJECT_ID;
            case BINARY -> BINARY;
            case DOCUMENT -> OBJECT;
            default -> null;
        };
    }

    static @Nullable Kind of(@Nullable FieldType type) {
        if (type == null) {
            return null;
        }
        return switch (type) {
            case INT, LONG, DOUBLE, DECIMAL, NUMBER -> NUMBER;
            case STRING -> TEXT;
            case BOOL -> BOOL;
            case DATE -> DATE;
            case TIMESTAMP -> TIMESTAMP;
            case OBJECT_ID -> OBJECT_ID;
            case UUID, BINARY -> BINARY;
            case OBJECT -> OBJECT;
            case ARRAY -> null;
        };
    }

    /** What {@code $type} calls the types of these kinds, followed by further names. */
    static BsonArray typeNames(Collection<Kind> kinds, String... more) {
        return new BsonArray(Stream.concat(
                        kinds.stream().flatMap(kind -> Stream.of(kind.typeNames.split(" "))), Stream.of(more))
                .map(Bson::text)
                .toList());
    }
}

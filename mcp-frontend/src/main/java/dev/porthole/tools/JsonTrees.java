package dev.porthole.tools;

import dev.porthole.command.Page;
import dev.porthole.ejson.Json;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;

/** Builds and writes plain trees of maps and lists. A {@link Page} in a tree is written as a string, from its bytes. */
public final class JsonTrees {
    private JsonTrees() {}

    /** An object that keeps its order, from alternating keys and values. A key whose value is null is left out. */
    public static Map<String, Object> object(@Nullable Object... keysAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            Object value = keysAndValues[i + 1];
            if (value != null) {
                object.put((String) keysAndValues[i], value);
            }
        }
        return object;
    }

    /** The members of a parsed object, and none for any other value. */
    @SuppressWarnings("unchecked") // The keys of a JSON object are strings.
    public static Map<String, Object> members(@Nullable Object value) {
        return value instanceof Map<?, ?> map ? (Map<String, Object>) map : Map.of();
    }

    public static byte[] toBytes(Object tree) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        write(tree, bytes);
        return bytes.toByteArray();
    }

    public static void write(Object tree, OutputStream memory) {
        try (JsonGenerator json = Json.factory().createGenerator(ObjectWriteContext.empty(), memory)) {
            write(tree, json);
        }
    }

    private static void write(@Nullable Object value, JsonGenerator json) {
        switch (value) {
            case null -> json.writeNull();
            case Boolean truth -> json.writeBoolean(truth);
            case Integer number -> json.writeNumber(number);
            case Long number -> json.writeNumber(number);
            case Double number -> json.writeNumber(number);
            case BigInteger number -> json.writeNumber(number);
            case BigDecimal number -> json.writeNumber(number);
            case String text -> json.writeString(text);
            case Page page -> json.writeUTF8String(page.json(), 0, page.json().length);
            case Map<?, ?> object -> {
                json.writeStartObject();
                for (Map.Entry<?, ?> member : object.entrySet()) {
                    json.writeName((String) member.getKey());
                    write(member.getValue(), json);
                }
                json.writeEndObject();
            }
            case Collection<?> array -> {
                json.writeStartArray();
                for (Object element : array) {
                    write(element, json);
                }
                json.writeEndArray();
            }
            default ->
                throw new IllegalArgumentException(
                        "Not a JSON value: " + value.getClass().getName());
        }
    }
}

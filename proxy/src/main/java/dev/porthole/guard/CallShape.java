package dev.porthole.guard;

import dev.porthole.command.Names;
import dev.porthole.ejson.Json;
import dev.porthole.ejson.JsonBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a call's arguments as bounded JSON, with its operators and field names but none of its values. */
public final class CallShape {
    private static final int MAX_LENGTH = 2000;
    private static final int MAX_DEPTH = 24;
    private static final Set<String> QUERY_ARGUMENTS = Set.of("filter", "projection", "sort", "pipeline");

    /** Beneath these, text that starts with $ is a value and not a field path. */
    private static final Set<String> HOLD_VALUES = Set.of("filter", "$match", "$literal", "restrictSearchWithMatch");

    private final JsonBuffer json;
    private final int end;

    private CallShape(JsonBuffer json) {
        this.json = json;
        this.end = json.size() + MAX_LENGTH;
    }

    public static void write(Map<String, ?> arguments, JsonBuffer json) {
        new CallShape(json).object(arguments, false, 0);
    }

    private void value(@Nullable Object value, boolean literal, int depth) {
        if (depth > MAX_DEPTH) {
            text("…");
        } else if (value instanceof Map<?, ?> object) {
            object(object, literal, depth);
        } else if (value instanceof List<?> items) {
            list(items, literal, depth);
        } else {
            text(!literal && isPath(value) ? String.valueOf(value) : "?");
        }
    }

    private void object(Map<?, ?> object, boolean literal, int depth) {
        json.put('{');
        for (Map.Entry<?, ?> entry : object.entrySet()) {
            String key = String.valueOf(entry.getKey());
            if (depth == 0 && (key.equals("database") || key.equals("collection"))) {
                continue;
            }
            boolean full = separate();
            text(full ? "…" : key);
            json.put(':');
            if (full) {
                text("…");
                break;
            }
            Object value = depth == 0 && QUERY_ARGUMENTS.contains(key) ? parsed(entry.getValue()) : entry.getValue();
            value(value, literal || HOLD_VALUES.contains(key), depth + 1);
        }
        json.put('}');
    }

    private void list(List<?> items, boolean literal, int depth) {
        json.put('[');
        boolean afterValue = false;
        for (Object item : items) {
            boolean isValue = !(item instanceof Map || item instanceof List || (!literal && isPath(item)));
            if (!(isValue && afterValue)) {
                if (separate()) {
                    text("…");
                    break;
                }
                value(item, literal, depth + 1);
            }
            afterValue = isValue;
        }
        json.put(']');
    }

    /** Starts the next member, and tells whether the room is used up. */
    private boolean separate() {
        json.separate();
        return json.size() > end;
    }

    private void text(String text) {
        json.string(Names.shorten(text));
    }

    private static boolean isPath(@Nullable Object value) {
        return value instanceof String text
                && text.length() > 1
                && text.charAt(0) == '$'
                && !Character.isDigit(text.charAt(1));
    }

    private static @Nullable Object parsed(@Nullable Object value) {
        try {
            return value instanceof String text ? Json.parse(text) : value;
        } catch (Json.Malformed e) {
            return null;
        }
    }
}

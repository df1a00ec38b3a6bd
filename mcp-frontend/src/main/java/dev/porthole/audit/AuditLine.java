package dev.porthole.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.command.Namespace;
import dev.porthole.ejson.JsonBuffer;
import dev.porthole.proxy.Proxy;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One record, as a line of JSON whose size does not depend on what a caller sends. */
public final class AuditLine {
    private static final int MAX_TEXT = 256;
    private static final int MAX_TOUCHED = 8192;
    private static final Pattern TRACEPARENT =
            Pattern.compile("(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}(-.*)?");

    private static final byte[] TRUE = "true".getBytes(UTF_8);

    private final JsonBuffer json = new JsonBuffer(640);

    public AuditLine(String event) {
        json.put('{');
        json.key("time").now();
        text("event", event);
    }

    /** Leaves the key out unless the value is text. */
    public AuditLine text(String key, @Nullable Object value) {
        if (value instanceof String text) {
            json.key(key).string(bounded(text));
        }
        return this;
    }

    public AuditLine number(String key, long value) {
        json.key(key).number(value);
        return this;
    }

    public AuditLine number(String key, OptionalInt value) {
        return value.isPresent() ? number(key, value.getAsInt()) : this;
    }

    public AuditLine duration(long nanos) {
        json.key("durationMs").fixedPoint(nanos / 1000, 3);
        return this;
    }

    public AuditLine shape(Map<String, ?> arguments) {
        Proxy.writeShape(arguments, json.key("shape"));
        return this;
    }

    /** Takes the trace id from a W3C {@code traceparent}, and nothing from one that is malformed. */
    public AuditLine trace(@Nullable String traceparent) {
        if (traceparent == null) {
            return this;
        }
        Matcher parts = TRACEPARENT.matcher(traceparent);
        return parts.matches() ? text("traceId", parts.group(1)) : this;
    }

    /** Names every collection before any field, should there not be room for both. */
    public AuditLine touched(Map<Namespace, Set<String>> touched) {
        json.key("touched").put('{');
        int end = json.size() + MAX_TOUCHED;
        boolean cut = false;
        for (Map.Entry<Namespace, Set<String>> collection : touched.entrySet()) {
            if (json.size() > end + MAX_TOUCHED) {
                cut = true;
                break;
            }
            json.key(bounded(collection.getKey().toString())).put('[');
            for (String field : collection.getValue()) {
                if (json.size() > end) {
                    cut = true;
                    break;
                }
                json.separate();
                json.string(bounded(field));
            }
            json.put(']');
        }
        json.put('}');
        if (cut) {
            json.key("touchedTruncated").put(TRUE);
        }
        return this;
    }

    byte[] toBytes() {
        json.put('}');
        json.put('\n');
        return json.toBytes();
    }

    private static String bounded(String text) {
        return text.length() > MAX_TEXT ? text.substring(0, MAX_TEXT) + "…" : text;
    }
}

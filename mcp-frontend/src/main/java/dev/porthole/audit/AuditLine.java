package dev.porthole.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.porthole.command.Namespace;
import java.time.Instant;
import java.util.Map;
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

    private final StringBuilder json = new StringBuilder(640);

    public AuditLine(String event) {
        json.append("{\"time\":\"")
                .append(Instant.ofEpochMilli(System.currentTimeMillis()))
                .append('"');
        text("event", event);
    }

    /** Leaves the key out unless the value is text. */
    public AuditLine text(String key, @Nullable Object value) {
        if (value instanceof String text) {
            key(key);
            quote(text);
        }
        return this;
    }

    public AuditLine number(String key, long value) {
        key(key).append(value);
        return this;
    }

    public AuditLine duration(long nanos) {
        long micros = nanos / 1000;
        long fraction = micros % 1000;
        key("durationMs").append(micros / 1000).append(fraction < 10 ? ".00" : fraction < 100 ? ".0" : ".");
        json.append(fraction);
        return this;
    }

    /** The shape is JSON on one line, and bounded already. */
    public AuditLine shape(String shape) {
        key("shape").append(shape);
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
        key("touched").append('{');
        int end = json.length() + MAX_TOUCHED;
        boolean cut = false;
        for (Map.Entry<Namespace, Set<String>> collection : touched.entrySet()) {
            if (json.length() > end + MAX_TOUCHED) {
                cut = true;
                break;
            }
            separate();
            quote(collection.getKey().toString());
            json.append(":[");
            for (String field : collection.getValue()) {
                if (json.length() > end) {
                    cut = true;
                    break;
                }
                separate();
                quote(field);
            }
            json.append(']');
        }
        json.append(cut ? "},\"touchedTruncated\":true" : "}");
        return this;
    }

    byte[] toBytes() {
        return json.append("}\n").toString().getBytes(UTF_8);
    }

    private StringBuilder key(String key) {
        return json.append(",\"").append(key).append("\":");
    }

    private void separate() {
        char last = json.charAt(json.length() - 1);
        if (last != '{' && last != '[') {
            json.append(',');
        }
    }

    private void quote(String text) {
        json.append('"');
        JsonStringEncoder.getInstance()
                .quoteAsString(text.length() > MAX_TEXT ? text.substring(0, MAX_TEXT) + "…" : text, json);
        json.append('"');
    }
}

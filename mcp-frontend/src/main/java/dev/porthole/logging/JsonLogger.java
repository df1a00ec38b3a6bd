package dev.porthole.logging;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

/** One JSON object a line, so that no text in a message can forge another entry. */
final class JsonLogger extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1;

    /** Libraries print messages and buffers at their lower levels, and so callers' values. */
    private final boolean ours;

    JsonLogger(String name) {
        this.name = name;
        this.ours = name.startsWith("dev.porthole");
    }

    @Override
    public boolean isTraceEnabled() {
        return false;
    }

    @Override
    public boolean isDebugEnabled() {
        return ours && StderrLogging.shows(LogLevel.DEBUG);
    }

    @Override
    public boolean isInfoEnabled() {
        return ours && StderrLogging.shows(LogLevel.INFO);
    }

    @Override
    public boolean isWarnEnabled() {
        return StderrLogging.shows(LogLevel.WARN);
    }

    @Override
    public boolean isErrorEnabled() {
        return StderrLogging.shows(LogLevel.ERROR);
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
        return null;
    }

    @Override
    protected void handleNormalizedLoggingCall(
            Level level,
            @Nullable Marker marker,
            @Nullable String pattern,
            Object @Nullable [] arguments,
            @Nullable Throwable failure) {
        StringBuilder line = new StringBuilder(256);
        field(line.append('{'), "time", Instant.ofEpochMilli(System.currentTimeMillis()));
        field(line.append(','), "level", level.name().toLowerCase(Locale.ROOT));
        field(line.append(','), "logger", name);
        field(line.append(','), "msg", MessageFormatter.basicArrayFormat(pattern, arguments));
        if (failure != null) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            field(line.append(','), "err", trace);
        }
        Stderr.write(line.append("}\n").toString().getBytes(UTF_8));
    }

    private static void field(StringBuilder line, String key, @Nullable Object value) {
        line.append('"').append(key).append("\":\"");
        JsonStringEncoder.getInstance().quoteAsString(String.valueOf(value), line);
        line.append('"');
    }
}

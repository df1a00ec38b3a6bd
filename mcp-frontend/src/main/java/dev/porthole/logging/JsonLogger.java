package dev.porthole.logging;

import dev.porthole.ejson.JsonBuffer;
import java.io.PrintWriter;
import java.io.StringWriter;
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
        JsonBuffer line = new JsonBuffer(256);
        line.put('{');
        line.key("time").now();
        line.key("level").string(level.name().toLowerCase(Locale.ROOT));
        line.key("logger").string(name);
        line.key("msg").string(String.valueOf(MessageFormatter.basicArrayFormat(pattern, arguments)));
        if (failure != null) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            line.key("err").string(trace.toString());
        }
        line.put('}');
        line.put('\n');
        Stderr.write(line.toBytes());
    }
}

package dev.porthole.logging;

/** The values of {@code LOG_LEVEL}, from the most talkative. */
public enum LogLevel {
    DEBUG,
    INFO,
    WARN,
    ERROR,
    SILENT
}

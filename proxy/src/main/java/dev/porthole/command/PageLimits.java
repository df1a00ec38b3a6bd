package dev.porthole.command;

/** The size of a page, in rows and in bytes. */
public record PageLimits(int defaultRows, int maxRows, int maxBytes) {}

package dev.porthole.command;

/**
 * A tool's reply.
 *
 * @param json compact Extended JSON in UTF-8, within the byte budget
 * @param rows the documents or values in it; a count is one row
 */
@SuppressWarnings("ArrayRecordComponent") // A page is handed on, never compared, and a copy would cost time.
public record Page(byte[] json, int rows) {}

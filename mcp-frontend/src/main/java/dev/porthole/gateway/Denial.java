package dev.porthole.gateway;

import org.jspecify.annotations.Nullable;

/**
 * A request that was turned away, and is already in the audit trail.
 *
 * @param status the HTTP status
 * @param challenge the value of {@code WWW-Authenticate}
 */
public record Denial(int status, @Nullable String challenge, String reason) implements Admission {}

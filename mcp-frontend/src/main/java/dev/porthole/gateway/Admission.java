package dev.porthole.gateway;

/** Whether a request may go on. */
public sealed interface Admission permits Access, Denial {}

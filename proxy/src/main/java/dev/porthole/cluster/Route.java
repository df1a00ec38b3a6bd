package dev.porthole.cluster;

import dev.porthole.command.Deployment;

/**
 * A server that may take a read, with what a command needs on its way there.
 *
 * @param readPreference the encoded {@code $readPreference} field, if this server must be told
 */
@SuppressWarnings("ArrayRecordComponent") // Routes are never compared.
record Route(Server server, byte[] readPreference, long roundTripNanos, Deployment deployment) {}

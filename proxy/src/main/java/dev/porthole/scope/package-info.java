/** Turns a policy's {@code requiredFilter} and a caller's claims into a filter that hides a row when in doubt. */
@NullMarked
package dev.porthole.scope;

import org.jspecify.annotations.NullMarked;

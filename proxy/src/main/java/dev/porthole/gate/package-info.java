/** The last check before the socket: compares an encoded frame with its bounds and repairs nothing. */
@NullMarked
package dev.porthole.gate;

import org.jspecify.annotations.NullMarked;

/** One connection to MongoDB: framing, compression, handshake and login. */
@NullMarked
package dev.porthole.wire;

import org.jspecify.annotations.NullMarked;

/** Trusted. Judges an encoded command by its bounds, and repairs nothing. */
@NullMarked
package dev.porthole.gate;

import org.jspecify.annotations.NullMarked;

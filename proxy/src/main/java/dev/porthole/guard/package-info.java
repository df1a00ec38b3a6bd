/** Wires the checks of a call together. */
@NullMarked
package dev.porthole.guard;

import org.jspecify.annotations.NullMarked;

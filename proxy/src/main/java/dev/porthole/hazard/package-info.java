/** Trusted. The forms of filters and expressions that may meet a hidden row: they cannot throw or run away. */
@NullMarked
package dev.porthole.hazard;

import org.jspecify.annotations.NullMarked;

/** An SLF4J provider that writes JSON lines to stderr. */
@NullMarked
package dev.porthole.logging;

import org.jspecify.annotations.NullMarked;

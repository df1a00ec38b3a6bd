/** Checks a query (only refuses) and rewrites it (only narrows). Pure: no Netty, no I/O. */
@NullMarked
package dev.porthole.guard;

import org.jspecify.annotations.NullMarked;

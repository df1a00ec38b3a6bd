/** How much each caller may ask: calls, rows and a share of the pool. */
@NullMarked
package dev.porthole.limit;

import org.jspecify.annotations.NullMarked;

/** Files that take effect when they change. */
@NullMarked
package dev.porthole.reload;

import org.jspecify.annotations.NullMarked;

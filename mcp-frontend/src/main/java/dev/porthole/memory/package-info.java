/** The one account of the memory that peers can make Porthole hold. */
@NullMarked
package dev.porthole.memory;

import org.jspecify.annotations.NullMarked;

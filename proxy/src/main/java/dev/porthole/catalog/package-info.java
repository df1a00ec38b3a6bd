/** Trusted. What is known of a collection. "Unknown" is a value of its own, and the worst case. */
@NullMarked
package dev.porthole.catalog;

import org.jspecify.annotations.NullMarked;

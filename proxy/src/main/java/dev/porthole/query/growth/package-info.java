/** Bounds what a query can make MongoDB build and compute out of nothing. */
@NullMarked
package dev.porthole.query.growth;

import org.jspecify.annotations.NullMarked;

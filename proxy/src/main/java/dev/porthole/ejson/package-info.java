/** Extended JSON in both directions. */
@NullMarked
package dev.porthole.ejson;

import org.jspecify.annotations.NullMarked;

/** A small shop, and a tour of it through Porthole. */
@NullMarked
package dev.porthole.demo.tour;

import org.jspecify.annotations.NullMarked;

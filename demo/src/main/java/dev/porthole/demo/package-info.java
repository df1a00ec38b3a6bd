/** The commands of {@code demo/run}. */
@NullMarked
package dev.porthole.demo;

import org.jspecify.annotations.NullMarked;

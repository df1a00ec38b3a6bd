/** The benchmark's sections and its report. */
@NullMarked
package dev.porthole.demo.bench;

import org.jspecify.annotations.NullMarked;

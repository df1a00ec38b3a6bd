/** A cheap load generator, and what it measures. */
@NullMarked
package dev.porthole.demo.bench.traffic;

import org.jspecify.annotations.NullMarked;

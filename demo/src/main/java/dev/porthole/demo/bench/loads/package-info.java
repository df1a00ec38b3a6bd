/** What the benchmark asks: its data, policies and questions, and the right answers. */
@NullMarked
package dev.porthole.demo.bench.loads;

import org.jspecify.annotations.NullMarked;

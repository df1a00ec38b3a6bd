/** How each measured server is started and called, and how its replies are read. */
@NullMarked
package dev.porthole.demo.bench.contenders;

import org.jspecify.annotations.NullMarked;

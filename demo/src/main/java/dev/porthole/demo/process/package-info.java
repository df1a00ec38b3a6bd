/** Finding, installing and supervising other programs. */
@NullMarked
package dev.porthole.demo.process;

import org.jspecify.annotations.NullMarked;

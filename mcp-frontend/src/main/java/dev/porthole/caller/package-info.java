/** Who is asking: static tokens, JWTs and fixed claims. */
@NullMarked
package dev.porthole.caller;

import org.jspecify.annotations.NullMarked;

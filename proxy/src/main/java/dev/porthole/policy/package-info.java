/** The policy file, and what it lets each caller see. */
@NullMarked
package dev.porthole.policy;

import org.jspecify.annotations.NullMarked;

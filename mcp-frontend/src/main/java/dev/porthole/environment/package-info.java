/** Reads settings from environment variables, and collects their mistakes. */
@NullMarked
package dev.porthole.environment;

import org.jspecify.annotations.NullMarked;

/** The entry point: settings, serving, and the operator's commands. */
@NullMarked
package dev.porthole.cli;

import org.jspecify.annotations.NullMarked;
